import type { Approval } from '@nythronix/proto/approval';
import { useQuery } from '@tanstack/react-query';
import { waitingCardsQuery } from '../api/queries.ts';

/** The undecided cards of all channels, newest first. */
export function useWaitingCards(): Approval[] {
  return useQuery(waitingCardsQuery).data ?? [];
}
