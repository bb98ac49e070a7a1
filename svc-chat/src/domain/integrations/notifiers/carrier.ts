import type { Phrase } from '@nythronix/kit/common/phrase';
import type { CreateNotifierRequest } from '@nythronix/proto/chat';
import type { CardSummary } from '../../../store/integrations/notifiers.ts';

/** All that it takes to reach a notifier. It is stored sealed. */
export interface Address {
  url?: string;
  botToken?: string;
  chatId?: string;
  signingSecret?: string;
}

export interface Notification {
  /** The same in each attempt. */
  deliveryId: string;
  time: Date;
  cabinetUrl: string;
  /** Unset in a test. */
  card?: CardSummary;
}

export interface Answer {
  status: number;
  text: string;
}

export interface Failure {
  problem: Phrase;
  /** Trying again cannot help. */
  isFinal: boolean;
  /** The least wait that the service asked for. */
  waitMs?: number;
  newAddress?: Address;
}

/** One outside service's wire format. */
export interface Carrier {
  /** Checks the fields that this service takes. */
  addressOf(request: CreateNotifierRequest): Address;
  /** The pause after each message that keeps within the service's rate limit. */
  paceMs(address: Address): number;
  compose(address: Address, notification: Notification): { body: string; headers?: Record<string, string> };
  /** Undefined if the message was taken. */
  judge(answer: Answer, address: Address): Failure | undefined;
}

export function isFinalStatus(status: number): boolean {
  return status < 500 && status !== 408 && status !== 429;
}
