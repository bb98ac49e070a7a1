import { Button } from '@mantine/core';
import { useMediaQuery } from '@mantine/hooks';
import { ArrowDown, ShieldAlert } from 'lucide-react';
import { useRouter, useSearchParams } from 'next/navigation';
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { useWaitingCards } from '../approvals/useWaitingCards.ts';
import { routes } from '../routes.ts';
import classes from './chat.module.css';
import { foldMessages } from './foldMessages.ts';
import { DraftRow, Row } from './Row.tsx';
import type { Timeline, TimelineState } from './Timeline.ts';
import { useMarkRead } from './useMarkRead.ts';
import { useStickToEnd } from './useStickToEnd.ts';
import { words } from './words.ts';

const LOAD_AHEAD_PX = 800;

interface TimelineViewProps {
  label: string;
  /** In the main line: the channel's last entry. Threads count what is unread in them by themselves. */
  lastSequence?: number;
  timeline: Timeline;
  state: TimelineState;
  /** The message that a link points at, or zero. */
  markedSequence: number;
  /** Changes whenever the reader posts, which takes them to the end. */
  sentCount: number;
}

export function TimelineView(props: TimelineViewProps): ReactNode {
  const { label, lastSequence, timeline, state, markedSequence, sentCount } = props;
  const { channelId, threadId } = timeline.line;
  const { messages, drafts, isLive } = state;
  const entries = useMemo(() => foldMessages(messages ?? [], { foldsThreads: !threadId }), [messages, threadId]);
  const markedIndex = entries.findIndex(({ sequences }) => sequences.includes(markedSequence));
  const list = useRef<VirtualizerHandle>(null);
  const { scroller, content, isAtEnd, stick } = useStickToEnd(markedIndex < 0, isLive);
  const router = useRouter();
  const openThreadId = useSearchParams().get('thread');
  // On a narrow screen, an open thread hides the main line.
  const isHidden = useMediaQuery('(max-width: 64em)', true) && !threadId && openThreadId !== null;
  useMarkRead(timeline.line, isAtEnd && !isHidden ? (lastSequence ?? messages?.at(-1)?.sequence) : undefined);

  function loadWhatIsNear(): void {
    if (!list.current || list.current.viewportSize === 0) return;
    const { scrollOffset, scrollSize, viewportSize } = list.current;
    if (isAtEnd ? scrollSize < viewportSize + LOAD_AHEAD_PX : scrollOffset < LOAD_AHEAD_PX) void timeline.loadOlder();
    if (!isLive && scrollSize - scrollOffset - viewportSize < LOAD_AHEAD_PX) void timeline.loadNewer();
  }

  const showMarked = useEffectEvent(
    () => markedIndex >= 0 && list.current?.scrollToIndex(markedIndex, { align: 'center' }),
  );
  useEffect(() => void showMarked(), []);

  const settle = useEffectEvent(() => {
    if (isAtEnd) timeline.forgetOldest();
    loadWhatIsNear(); // A page can fold into too few rows to scroll.
  });
  useEffect(() => {
    const settling = setTimeout(settle, 200);
    return () => clearTimeout(settling);
  }, [messages]);

  const showEnd = (): void =>
    isLive ? stick() : router.push(threadId ? routes.thread(channelId, threadId) : routes.channel(channelId));
  const showSent = useEffectEvent(() => sentCount > 0 && showEnd());
  useEffect(() => void showSent(), [sentCount]);

  const lastContent = entries.findLast(({ content }) => content.kind !== 'notice')?.content;
  const inViewId = isAtEnd && lastContent?.kind === 'card' ? lastContent.approval.id : undefined;
  const cardsOutOfView = useWaitingCards().filter(
    (card) =>
      card.channelId === channelId &&
      (threadId ? card.threadId === threadId : card.threadId !== openThreadId) &&
      card.id !== inViewId,
  );

  return (
    <div className={classes.timeline}>
      <div ref={scroller} className={classes.scroller} role="log" aria-label={label} tabIndex={0}>
        <div ref={content} className={classes.rows}>
          <Virtualizer
            ref={list}
            scrollRef={scroller}
            data={entries}
            shift={state.changedAtStart}
            onScroll={loadWhatIsNear}
          >
            {(entry, index) => (
              <Row key={entry.message.id} entry={entry} isMarked={index === markedIndex} isLive={isLive} />
            )}
          </Virtualizer>
          <div aria-busy>
            {drafts.map((draft) => draft.text && <DraftRow key={draft.taskId} draft={draft} above={entries.at(-1)} />)}
          </div>
        </div>
      </div>
      <div className={classes.jumps}>
        {cardsOutOfView.length > 0 && (
          <Button
            className={classes.waiting}
            size="xs"
            radius="xl"
            leftSection={<ShieldAlert size={14} />}
            onClick={() => router.push('/approvals/')}
          >
            {words.cardsWait(cardsOutOfView.length)}
          </Button>
        )}
        {!isAtEnd && (
          <Button variant="default" size="xs" radius="xl" leftSection={<ArrowDown size={14} />} onClick={showEnd}>
            {words.toLatest}
          </Button>
        )}
      </div>
    </div>
  );
}
