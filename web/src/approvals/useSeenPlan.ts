import { type RefObject, useEffect, useRef, useState } from 'react';

/** A long list takes a card off the page and draws it afresh. */
const seenIds = new Set<string>();

export interface SeenPlan {
  /** The first lines of the diff or the command. */
  start: RefObject<HTMLDivElement | null>;
  buttons: RefObject<HTMLDivElement | null>;
  /** The buttons are on the screen, and the plan has never been. */
  isMissed: boolean;
  hasBeenSeen: () => boolean;
  show: () => void;
}

/** A channel opens at its end, which for a tall card is Approve and nothing of what it approves. */
export function useSeenPlan(approvalId: string, isWaiting: boolean): SeenPlan {
  const start = useRef<HTMLDivElement>(null);
  const buttons = useRef<HTMLDivElement>(null);
  const [isMissed, setIsMissed] = useState(false);

  useEffect(() => {
    if (!isWaiting) return undefined;
    let showsButtons = false;
    const note = (entries: IntersectionObserverEntry[]): void => {
      for (const { target, isIntersecting, intersectionRatio } of entries) {
        if (target === buttons.current) showsButtons = isIntersecting;
        else if (intersectionRatio >= 0.9) seenIds.add(approvalId);
      }
      setIsMissed(showsButtons && !seenIds.has(approvalId));
    };
    const watching = new IntersectionObserver(note, { threshold: [0, 0.9] });
    for (const element of [start.current, buttons.current]) if (element) watching.observe(element);
    return () => watching.disconnect();
  }, [approvalId, isWaiting]);

  return { start, buttons, isMissed, hasBeenSeen, show: () => start.current?.scrollIntoView({ block: 'center' }) };

  /** The observer reports a frame late, and a press can come sooner. */
  function hasBeenSeen(): boolean {
    const box = start.current?.getBoundingClientRect();
    return seenIds.has(approvalId) || (box !== undefined && box.top >= 0 && box.bottom <= innerHeight);
  }
}
