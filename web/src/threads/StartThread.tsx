import type { Message } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import { MessageSquarePlus } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { channelsQuery } from '../api/queries.ts';
import { routes } from '../routes.ts';
import { useHasRole } from '../session/self.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { words } from './words.ts';

export function StartThread({ message: { channelId, sequence } }: { message: Message }): ReactNode {
  const router = useRouter();
  const mayPost = useHasRole('ROLE_OPERATOR');
  const isArchived = useQuery({
    ...channelsQuery,
    refetchOnMount: false,
    select: (channels) => channels.find(({ id }) => id === channelId)?.archived,
  }).data;
  if (!mayPost || isArchived) return null;
  return (
    <IconButton
      icon={MessageSquarePlus}
      label={words.startFromHere}
      variant="default"
      size={24}
      onClick={() => router.push(routes.newThread(channelId, sequence))}
    />
  );
}
