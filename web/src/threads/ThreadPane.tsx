import { Anchor, Text } from '@mantine/core';
import type { Channel } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import chatClasses from '../chat/chat.module.css';
import { Composer } from '../chat/Composer.tsx';
import { TimelineView } from '../chat/TimelineView.tsx';
import { entryQuery, useTimeline } from '../chat/useTimeline.ts';
import { routes } from '../routes.ts';
import { useHasRole } from '../session/self.ts';
import { ErrorCallout } from '../ui/Callout.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { AlertsNow } from './alertsNow.ts';
import { threadQuery } from './queries.ts';
import { ThreadHeader } from './ThreadHeader.tsx';
import classes from './threads.module.css';
import { words } from './words.ts';

interface ThreadPaneProps {
  channel: Channel;
  threadId: string;
  markedSequence: number;
}

export function ThreadPane({ channel, threadId, markedSequence }: ThreadPaneProps): ReactNode {
  const { data } = useQuery(threadQuery(threadId));
  const thread = data?.thread?.channelId === channel.id ? data.thread : undefined;
  const { timeline, state } = useTimeline({ channelId: channel.id, threadId }, markedSequence);
  const [sentCount, setSentCount] = useState(0);
  const mayPost = useHasRole('ROLE_OPERATOR') && !channel.archived;

  return (
    <section className={classes.pane} aria-label={words.thread}>
      <ThreadHeader channelId={channel.id} thread={thread} title={thread?.title ?? words.thread} mayManage={mayPost} />
      {thread && thread.sourceSequence > 0 && <Source channelId={channel.id} sequence={thread.sourceSequence} />}
      <Loaded query={{ data: state.messages, error: state.error, refetch: () => timeline.loadNewer() }}>
        {() => (
          <AlertsNow value={data?.alerts ?? []}>
            <TimelineView {...{ timeline, state, markedSequence, sentCount }} label={words.entries} />
          </AlertsNow>
        )}
      </Loaded>
      <div className={chatClasses.foot}>
        {state.messages && <ErrorCallout error={state.error} />}
        {mayPost && state.messages && (
          <Composer
            channel={channel}
            place={{ threadId }}
            placeholder={thread?.resolvedBy ? words.replyReopens : words.reply}
            onSent={() => setSentCount((count) => count + 1)}
          />
        )}
      </div>
    </section>
  );
}

/** A thread about one entry. It begins with its first message. */
export function NewThreadPane({ channel, sourceSequence }: { channel: Channel; sourceSequence: number }): ReactNode {
  return (
    <section className={classes.pane} aria-label={words.thread}>
      <ThreadHeader channelId={channel.id} title={words.newThread} mayManage={false} />
      <Source channelId={channel.id} sequence={sourceSequence} />
      <Text size="sm" c="dimmed" px={20} mt="auto">
        {words.startHint}
      </Text>
      <div className={chatClasses.foot}>
        <Composer channel={channel} place={{ newThread: true, sourceSequence }} placeholder={words.reply} />
      </div>
    </section>
  );
}

function Source({ channelId, sequence }: { channelId: string; sequence: number }): ReactNode {
  const entry = useQuery(entryQuery(channelId, sequence)).data;
  return (
    <div className={classes.source}>
      <Anchor component={Link} href={routes.channel(channelId, sequence)} prefetch={false} size="xs">
        {words.source}
      </Anchor>
      <Text size="sm" lineClamp={3} className="typed">
        {entry?.text}
      </Text>
    </div>
  );
}
