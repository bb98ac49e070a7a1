import { type RefObject, useEffect, useRef, useState } from 'react';

/** A channel draws its rows before it scrolls to its end, and such a flash is not a look. */
const DWELL_MS = 400;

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
    let [showsStart, showsButtons] = [false, false];
    let dwelling: number | undefined;
    const note = (entries: IntersectionObserverEntry[]): void => {
      for (const { target, isIntersecting, intersectionRatio } of entries) {
        if (target === buttons.current) showsButtons = isIntersecting;
        else showsStart = intersectionRatio >= 0.9;
      }
      clearTimeout(dwelling);
      if (showsStart)
        dwelling = window.setTimeout(() => isOnScreen(start.current) && seenIds.add(approvalId), DWELL_MS);
      setIsMissed(showsButtons && !showsStart && !seenIds.has(approvalId));
    };
    const watching = new IntersectionObserver(note, { threshold: [0, 0.9] });
    for (const element of [start.current, buttons.current]) if (element) watching.observe(element);
    return () => {
      clearTimeout(dwelling);
      watching.disconnect();
    };
  }, [approvalId, isWaiting]);

  return {
    start,
    buttons,
    isMissed,
    hasBeenSeen: () => seenIds.has(approvalId) || isOnScreen(start.current),
    show: () => start.current?.scrollIntoView({ block: 'center' }),
  };
}

/** The observer reports a frame late, and a press or a timer can come sooner. */
function isOnScreen(element: Element | null): boolean {
  const box = element?.getBoundingClientRect();
  if (!box || box.top < 0 || box.bottom > innerHeight) return false;
  // Within the window, it can still be scrolled out under a header or the guide.
  const onTop = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
  return element?.closest('article')?.contains(onTop) ?? false;
}
