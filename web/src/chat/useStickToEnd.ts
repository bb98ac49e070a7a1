import { type RefObject, useEffect, useRef, useState } from 'react';

const END_SLACK_PX = 24;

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
      isStuck.current = mayStick && (isNearEnd || (isStuck.current && !readerWentUp));
      lastTop = view.scrollTop;
      lastHeight = view.scrollHeight;
      setIsAtEnd(isStuck.current);
    }

    const sizes = new ResizeObserver(() => {
      if (isStuck.current) view.scrollTop = view.scrollHeight;
      else if (view.scrollHeight <= view.clientHeight && content.current?.clientHeight) measure(view);
    });
    sizes.observe(view);
    sizes.observe(content.current);
    const onScroll = (): void => measure(view);
    view.addEventListener('scroll', onScroll, { passive: true });
    return () => {
      sizes.disconnect();
      view.removeEventListener('scroll', onScroll);
    };
  }, [mayStick]);

  function stick(): void {
    isStuck.current = true;
    setIsAtEnd(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }

  return { scroller, content, isAtEnd, stick };
}
