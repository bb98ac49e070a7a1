import { Anchor } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { channelsQuery } from '../api/queries.ts';
import { routes } from '../routes.ts';

export function useChannelName(channelId: string): string {
  return `#${useQuery(channelsQuery).data?.find(({ id }) => id === channelId)?.name ?? '…'}`;
}

/** Given a time, it leads to what the channel held then. */
export function ChannelLink({ channelId, time }: { channelId: string; time?: Date }): ReactNode {
  const href = time ? routes.channelAtTime(channelId, time) : routes.channel(channelId);
  return (
    <Anchor component={Link} href={href} prefetch={false} inherit>
      {useChannelName(channelId)}
    </Anchor>
  );
}
