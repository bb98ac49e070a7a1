import { Anchor } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { channelsQuery } from '../api/queries.ts';
import { routes } from '../routes.ts';

export function useChannelName(channelId: string): string {
  return `#${useQuery(channelsQuery).data?.find(({ id }) => id === channelId)?.name ?? '…'}`;
}

interface ChannelLinkProps {
  channelId: string;
  /** Leads to what the channel held then. */
  time?: Date;
  /** The card to mark there. */
  subjectId?: string;
}

export function ChannelLink({ channelId, time, subjectId }: ChannelLinkProps): ReactNode {
  const href = time ? routes.channelAtTime(channelId, time, subjectId) : routes.channel(channelId);
  return (
    <Anchor component={Link} href={href} prefetch={false} inherit>
      {useChannelName(channelId)}
    </Anchor>
  );
}
