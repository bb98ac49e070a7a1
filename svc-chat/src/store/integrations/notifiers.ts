import { columns } from '@nythronix/kit/service/store/columns';
import type { DeliveryState, NotifierKind } from '@nythronix/proto/chat';
import { EntitySchema } from 'typeorm';
import { integrationColumns, type IntegrationRow } from './integrationRows.ts';

/** An empty channelId stands for every channel. */
export interface NotifierRow extends IntegrationRow {
  kind: NotifierKind;
  destination: string;
  hideCommand: boolean;
  sealedAddress: string;
}

/** What may leave the control plane about a card. */
export interface CardSummary {
  id: string;
  url: string;
  channel: string;
  requester: string;
  machines: string[];
  machineCount: number;
  categories: string[];
  twoPerson: boolean;
  expireTime?: string;
  command?: string;
  reason?: string;
}

export interface NotifiedCardRow {
  id: string;
  organizationId: string;
  createTime: Date;
  /** Null once it no longer waits. */
  summary: CardSummary | null;
}

export interface DeliveryRow {
  id: string;
  notifierId: string;
  approvalId: string;
  state: DeliveryState;
  attempts: number;
  problem: string;
  createTime: Date;
}

const { key, text, integer, boolean, time, json } = columns;

export const notifierEntity = new EntitySchema<NotifierRow>({
  name: 'chat_notifiers',
  columns: { ...integrationColumns, kind: text, destination: text, hideCommand: boolean, sealedAddress: text },
});

export const notifiedCardEntity = new EntitySchema<NotifiedCardRow>({
  name: 'chat_notified_cards',
  columns: { id: key, organizationId: text, createTime: time, summary: { ...json, nullable: true } },
});

export const deliveryEntity = new EntitySchema<DeliveryRow>({
  name: 'chat_deliveries',
  columns: {
    id: key,
    notifierId: text,
    approvalId: text,
    state: text,
    attempts: integer,
    problem: text,
    createTime: time,
  },
});
