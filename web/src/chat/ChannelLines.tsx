import type { Channel } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { NewThreadPane, ThreadPane } from '../threads/ThreadPane.tsx';
import classes from '../threads/threads.module.css';
import { Loaded } from '../ui/Loaded.tsx';
import { ChannelView } from './ChannelView.tsx';
import { entryQuery } from './useTimeline.ts';

/** A channel's main line and, beside it, the thread that the address names or that holds the marked entry. */
export function ChannelLines({ channel, markedSequence }: { channel: Channel; markedSequence: number }): ReactNode {
  const parameters = useSearchParams();
  const namedId = parameters.get('thread');
  const sourceSequence = Math.min(Math.floor(Number(parameters.get('from'))) || 0, channel.lastSequence);
  const needsEntry = markedSequence > 0 && !namedId;
  const marked = useQuery({ ...entryQuery(channel.id, markedSequence), enabled: needsEntry });
  if (needsEntry && marked.data === undefined) return <Loaded query={marked}>{() => null}</Loaded>;

  const threadId = namedId ?? marked.data?.threadId;
  const markedInMainLine = threadId ? 0 : markedSequence;
  return (
    <div className={classes.split}>
      <div className={classes.line}>
        <ChannelView key={markedInMainLine} channel={channel} markedSequence={markedInMainLine} />
      </div>
      {threadId && <ThreadPane key={`${threadId}:${markedSequence}`} {...{ channel, threadId, markedSequence }} />}
      {!threadId && sourceSequence > 0 && <NewThreadPane key={sourceSequence} {...{ channel, sourceSequence }} />}
    </div>
  );
}
