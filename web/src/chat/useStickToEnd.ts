import { type RefObject, useEffect, useRef, useState } from 'react';

const END_SLACK_PX = 24;
const READER_EVENTS = ['wheel', 'pointerdown', 'keydown'];

interface StickToEnd {
  scroller: RefObject<HTMLDivElement | null>;
  content: RefObject<HTMLDivElement | null>;
  isAtEnd: boolean;
  stick: () => void;
}

/** Keeps the end of growing content in view, until the reader scrolls up. */
export function useStickToEnd(startsAtEnd: boolean, mayStick: boolean): StickToEnd {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const isStuck = useRef(startsAtEnd);
  // A view that opens elsewhere can seem to be at its end until its rows are measured. Only the reader makes it follow.
  const mayFollow = useRef(startsAtEnd);
  const [isAtEnd, setIsAtEnd] = useState(startsAtEnd);

  useEffect(() => {
    const view = scroller.current;
    if (!view || !content.current) return undefined;
    let lastTop = view.scrollTop;
    let lastHeight = view.scrollHeight;

    function measure(view: HTMLElement): void {
      const isNearEnd = view.scrollHeight - view.scrollTop - view.clientHeight < END_SLACK_PX;
      // The list also scrolls by itself when it learns a row's height, and that is not the reader leaving.
      const readerWentUp = view.scrollTop < lastTop && view.scrollHeight === lastHeight;
      const showsEnd = mayStick && (isNearEnd || (isStuck.current && !readerWentUp));
      isStuck.current = showsEnd && mayFollow.current;
      lastTop = view.scrollTop;
      lastHeight = view.scrollHeight;
      setIsAtEnd(showsEnd);
    }

    const sizes = new ResizeObserver(() => {
      // Others' posts must not carry off a field that is being typed in.
      if (view.querySelector('textarea:focus')) isStuck.current = false;
      if (isStuck.current) view.scrollTop = view.scrollHeight;
      else if (content.current?.clientHeight) measure(view);
    });
    sizes.observe(view);
    sizes.observe(content.current);
    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    view.addEventListener('scroll', () => measure(view), options);
    for (const name of READER_EVENTS) view.addEventListener(name, () => (mayFollow.current = true), options);
    return () => {
      sizes.disconnect();
      listening.abort();
    };
  }, [mayStick]);

  function stick(): void {
    mayFollow.current = true;
    isStuck.current = true;
    setIsAtEnd(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }

  return { scroller, content, isAtEnd, stick };
}
