import type { Phrase } from '@nythronix/kit/common/phrase';
import { columns } from '@nythronix/kit/service/store/columns';
import type { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import type { Session } from '@nythronix/kit/service/store/session';
import type { DeliveryState, NotifierKind } from '@nythronix/proto/chat';
import { EntitySchema, In, LessThan } from 'typeorm';
import type { LogAddress } from '../messages.ts';
import { integrationColumns, type IntegrationRow, IntegrationRows } from './integrationRows.ts';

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
  asRoot?: boolean;
  isRetry?: boolean;
  editedBy?: string;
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
  problem: Phrase;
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
    problem: columns.phrase,
    createTime: time,
  },
});

export const notifierRows = new IntegrationRows(notifierEntity);

/** Those of the channel, and those of every channel. */
export function findNotifiersOf(
  { manager }: Session,
  { organizationId, channelId }: LogAddress,
  lock?: typeof FOR_UPDATE,
): Promise<NotifierRow[]> {
  return manager.find(notifierEntity, { where: { organizationId, channelId: In(['', channelId]) }, lock });
}

export function findNotifiedCard({ manager }: Session, id: string): Promise<NotifiedCardRow | null> {
  return manager.findOneBy(notifiedCardEntity, { id });
}

export async function saveNotifiedCard({ manager }: Session, card: NotifiedCardRow): Promise<void> {
  await manager.upsert(notifiedCardEntity, card, ['id']);
}

export async function clearCardSummary({ manager }: Session, organizationId: string, id: string): Promise<void> {
  await manager.update(notifiedCardEntity, { organizationId, id }, { summary: null });
}

/** One that keeps failing does not stand before a new one. */
export function findNextDelivery({ manager }: Session, notifierId: string): Promise<DeliveryRow | null> {
  return manager.findOne(deliveryEntity, {
    where: { notifierId, state: 'DELIVERY_STATE_QUEUED' },
    order: { attempts: 'ASC', id: 'ASC' },
  });
}

/** The newest first. */
export function listDeliveries(
  { manager }: Session,
  notifierId: string,
  beforeId: string | undefined,
  take: number,
): Promise<DeliveryRow[]> {
  return manager.find(deliveryEntity, {
    where: { notifierId, ...(beforeId && { id: LessThan(beforeId) }) },
    order: { id: 'DESC' },
    take,
  });
}

export async function insertDelivery({ manager }: Session, delivery: DeliveryRow): Promise<void> {
  await manager.insert(deliveryEntity, delivery);
}

export async function updateDelivery({ manager }: Session, id: string, changes: Partial<DeliveryRow>): Promise<void> {
  await manager.update(deliveryEntity, { id }, changes);
}

export async function dropQueuedDeliveries({ manager }: Session, approvalId: string): Promise<void> {
  await manager.update(
    deliveryEntity,
    { approvalId, state: 'DELIVERY_STATE_QUEUED' },
    { state: 'DELIVERY_STATE_DROPPED' },
  );
}

export async function deleteDeliveriesOf({ manager }: Session, notifierId: string): Promise<void> {
  await manager.delete(deliveryEntity, { notifierId });
}

export async function deleteNotificationsBefore({ manager }: Session, before: Date): Promise<void> {
  await manager.delete(deliveryEntity, { createTime: LessThan(before) });
  await manager.delete(notifiedCardEntity, { createTime: LessThan(before) });
}
