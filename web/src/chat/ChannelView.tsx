import { Anchor } from '@mantine/core';
import type { Channel } from '@nythronix/proto/chat';
import { MessagesSquare } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../api/api.ts';
import { useAction } from '../api/useAction.ts';
import { FirstSteps } from '../onboarding/FirstSteps.tsx';
import { useHasRole } from '../session/self.ts';
import { Callout, ErrorCallout } from '../ui/Callout.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { ChannelHeader } from './ChannelHeader.tsx';
import classes from './chat.module.css';
import { Composer } from './Composer.tsx';
import { TimelineView } from './TimelineView.tsx';
import { useTimeline } from './useTimeline.ts';
import { words } from './words.ts';

export function ChannelView({ channel, markedSequence }: { channel: Channel; markedSequence: number }): ReactNode {
  const { timeline, state } = useTimeline({ channelId: channel.id, threadId: '' }, markedSequence);
  const [sentCount, setSentCount] = useState(0);
  const mayPost = useHasRole('ROLE_OPERATOR');

  return (
    <>
      <ChannelHeader channel={channel} />
      {mayPost && !channel.archived && state.messages && <FirstSteps channel={channel} messages={state.messages} />}
      <Loaded
        query={{ data: state.messages, error: state.error, refetch: () => timeline.loadNewer() }}
        empty={<Empty icon={MessagesSquare} title={words.emptyChannel(channel.name)} hint={words.emptyChannelHint} />}
      >
        {() => (
          <TimelineView
            {...{ timeline, state, markedSequence, sentCount }}
            label={words.timeline}
            lastSequence={channel.lastSequence}
          />
        )}
      </Loaded>
      <div className={classes.foot}>
        {state.messages && <ErrorCallout error={state.error} />}
        {!mayPost && <Callout>{words.viewerCannotPost}</Callout>}
        {mayPost && channel.archived && <ArchivedNote channelId={channel.id} />}
        {mayPost && !channel.archived && (
          <Composer
            channel={channel}
            placeholder={words.placeholder(channel.name)}
            onSent={() => setSentCount((count) => count + 1)}
          />
        )}
      </div>
    </>
  );
}

function ArchivedNote({ channelId }: { channelId: string }): ReactNode {
  const restore = useAction(() => api.channels.updateChannel({ channel: channelId, archived: false }));
  return (
    <Callout>
      {words.isArchived}{' '}
      <Anchor component="button" inherit underline="always" onClick={() => restore.mutate()}>
        {words.restore}
      </Anchor>
    </Callout>
  );
}
