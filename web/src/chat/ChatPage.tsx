'use client';

import { Button } from '@mantine/core';
import type { Channel } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import { Hash } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { type ReactNode, useEffect } from 'react';
import { channelsQuery } from '../api/queries.ts';
import { common } from '../i18n/common.ts';
import { OtherOrganizations } from '../session/OtherOrganizations.tsx';
import { useHasRole } from '../session/self.ts';
import { useDialogs } from '../ui/dialogs.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Page } from '../ui/Page.tsx';
import { ChannelLines } from './ChannelLines.tsx';
import { NewChannelDialog } from './NewChannelDialog.tsx';
import { sequenceAtTime } from './sequenceAtTime.ts';
import { messagesOf } from './useTimeline.ts';
import { words } from './words.ts';

const LAST_CHANNEL_KEY = 'nyx.lastChannel';

export function ChatPage(): ReactNode {
  const parameters = useSearchParams();
  const channels = useQuery(channelsQuery);
  const wanted = parameters.get('channel');
  const channel = wanted
    ? channels.data?.find(({ id, name }) => id === wanted || name === wanted)
    : usualChannel(channels.data ?? []);
  const channelId = channel?.id;

  useEffect(() => {
    if (!channelId) return;
    localStorage.setItem(LAST_CHANNEL_KEY, channelId);
    if (wanted === channelId) return;
    const query = new URLSearchParams(location.search);
    query.set('channel', channelId);
    history.replaceState(null, '', `/?${query}`);
  }, [channelId, wanted]);

  if (!channel) {
    return (
      <Page title={common.chat}>
        <Loaded query={channels}>{() => <NoChannel isUnknown={wanted !== null} />}</Loaded>
      </Page>
    );
  }
  const timeMs = Number(parameters.get('time'));
  if (timeMs) return <ChannelAtTime channel={channel} timeMs={timeMs} subjectId={parameters.get('subject') ?? ''} />;
  const markedSequence = Math.min(Math.max(0, Math.floor(Number(parameters.get('at'))) || 0), channel.lastSequence);
  return <ChannelLines key={channel.id} channel={channel} markedSequence={markedSequence} />;
}

function usualChannel(channels: Channel[]): Channel | undefined {
  const open = channels.filter(({ archived }) => !archived);
  const lastId = localStorage.getItem(LAST_CHANNEL_KEY);
  return open.find(({ id }) => id === lastId) ?? open.find(({ name }) => name === 'general') ?? open[0];
}

interface ChannelAtTimeProps {
  channel: Channel;
  timeMs: number;
  subjectId: string;
}

function ChannelAtTime({ channel, timeMs, subjectId }: ChannelAtTimeProps): ReactNode {
  const sequence = useQuery({
    queryKey: ['sequenceAtTime', channel.id, timeMs, subjectId],
    queryFn: () => sequenceAtTime(messagesOf(channel.id), timeMs, subjectId),
    staleTime: 'static',
  });
  return (
    <Loaded query={sequence}>{(found) => <ChannelLines key={found} channel={channel} markedSequence={found} />}</Loaded>
  );
}

function NoChannel({ isUnknown }: { isUnknown: boolean }): ReactNode {
  const mayCreate = useHasRole('ROLE_OPERATOR');
  const dialogs = useDialogs();
  if (isUnknown) {
    return (
      <Empty icon={Hash} title={words.noSuchChannel} hint={words.noSuchChannelHint}>
        <OtherOrganizations />
      </Empty>
    );
  }
  return (
    <Empty icon={Hash} title={words.noChannels} hint={words.noChannelsHint}>
      {mayCreate && (
        <Button onClick={() => dialogs.open((props) => <NewChannelDialog {...props} />)}>{words.newChannel}</Button>
      )}
    </Empty>
  );
}
