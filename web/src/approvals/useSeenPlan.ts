import { type RefObject, useEffect, useRef, useState } from 'react';

/** A channel draws its rows before it scrolls to its end, and such a flash is not a look. */
const DWELL_MS = 400;

/** By card and part. A long list takes a card off the page and draws it afresh. */
const seenParts = new Set<string>();

export interface SeenPlan {
  /** Holds the diffs and commands. */
  body: RefObject<HTMLDivElement | null>;
  buttons: RefObject<HTMLDivElement | null>;
  /** The buttons are on the screen, and some part of the plan has never been. */
  isMissed: boolean;
  hasBeenSeen: () => boolean;
  show: () => void;
}

/** A channel opens at its end, which for a tall card is Approve and nothing of what it approves. */
export function useSeenPlan(approvalId: string, isWaiting: boolean): SeenPlan {
  const body = useRef<HTMLDivElement>(null);
  const buttons = useRef<HTMLDivElement>(null);
  const [isMissed, setIsMissed] = useState(false);

  useEffect(() => {
    if (!isWaiting) return undefined;
    const starts = startsIn(body.current);
    let showsButtons = false;
    /** The parts on the screen, each with the timer that will count it as seen. */
    const dwelling = new Map<Element, number>();
    const note = (entries: IntersectionObserverEntry[]): void => {
      for (const { target, isIntersecting, intersectionRatio } of entries) {
        if (target === buttons.current) {
          showsButtons = isIntersecting;
          continue;
        }
        clearTimeout(dwelling.get(target));
        dwelling.delete(target);
        const count = (): unknown => isOnScreen(target) && seenParts.add(`${approvalId} ${starts.indexOf(target)}`);
        if (intersectionRatio >= 0.9) dwelling.set(target, window.setTimeout(count, DWELL_MS));
      }
      setIsMissed(showsButtons && unseenIn(body.current, approvalId).some((start) => !dwelling.has(start)));
    };
    const watching = new IntersectionObserver(note, { threshold: [0, 0.9] });
    for (const element of [...starts, buttons.current]) if (element) watching.observe(element);
    return () => {
      for (const timer of dwelling.values()) clearTimeout(timer);
      watching.disconnect();
    };
  }, [approvalId, isWaiting]);

  return {
    body,
    buttons,
    isMissed,
    hasBeenSeen: () => unseenIn(body.current, approvalId).every(isOnScreen),
    show: () => unseenIn(body.current, approvalId)[0]?.scrollIntoView({ block: 'center' }),
  };
}

/** The first lines of each diff and command. */
function startsIn(body: Element | null): Element[] {
  return [...(body?.querySelectorAll('[data-must-be-seen]') ?? [])];
}

function unseenIn(body: Element | null, approvalId: string): Element[] {
  return startsIn(body).filter((_, index) => !seenParts.has(`${approvalId} ${index}`));
}

/** The observer reports a frame late, and a press or a timer can come sooner. */
function isOnScreen(element: Element): boolean {
  const box = element.getBoundingClientRect();
  if (box.top < 0 || box.bottom > innerHeight) return false;
  // Within the window, it can still be scrolled out under a header or the guide.
  const onTop = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
  return element.closest('article')?.contains(onTop) ?? false;
}
