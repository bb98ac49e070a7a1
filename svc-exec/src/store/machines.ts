import { columns, messageColumn } from '@nythronix/kit/service/store/columns';
import { isDuplicateKey } from '@nythronix/kit/service/store/databaseErrors';
import { Table } from '@nythronix/kit/service/store/table';
import { formatLabels, type Labels, parseSelector } from '@nythronix/kit/common/labels';
import { MachineFacts } from '@nythronix/proto/exec';
import { type EntityManager, EntitySchema, In } from 'typeorm';

export interface StoredMachine {
  id: string;
  organizationId: string;
  name: string;
  /** Unique in the organization, and the order of lists. */
  nameKey: string;
  labels: Labels;
  facts: MachineFacts;
  canGuard: boolean;
  revoked: boolean;
  /** The replica that holds its link. Empty while it is offline. */
  replicaId: string;
  /** Rises with each link, so the end of an old one changes nothing. */
  linkNumber: number;
  /** The latest starts of its agent, newest first. */
  instanceIds: string[];
  lastSeenTime: Date | null;
  conflict: string;
  conflictUntil: Date | null;
}
export type MachineKey = Pick<StoredMachine, 'organizationId' | 'id'>;

const { key, text, integer, boolean, time, json } = columns;

export const machineEntity = new EntitySchema<StoredMachine>({
  name: 'exec_machines',
  columns: {
    id: key,
    organizationId: text,
    name: text,
    nameKey: text,
    labels: { ...text, transformer: { to: formatLabels, from: parseSelector } },
    facts: messageColumn(MachineFacts),
    canGuard: boolean,
    revoked: boolean,
    replicaId: text,
    linkNumber: integer,
    instanceIds: json,
    lastSeenTime: { ...time, nullable: true },
    conflict: text,
    conflictUntil: { ...time, nullable: true },
  },
});

const table = new Table(machineEntity);

/** Names ignore letter case. */
export function nameKeyOf(name: string): string {
  return name.trim().normalize().toLowerCase();
}

/** By name or by id. An id wins, so that no machine can be named to stand in for another. */
export async function findMachine(
  manager: EntityManager,
  organizationId: string,
  reference: string,
): Promise<StoredMachine | undefined> {
  const nameKey = nameKeyOf(reference);
  const where = 'organization_id = ? AND (id = ? OR name_key = ?)';
  const found = await table.select(manager, where, [organizationId, nameKey, nameKey]);
  return found.find(({ id }) => id === nameKey) ?? found[0];
}

export function findMachines(manager: EntityManager, organizationId: string, ids: string[]): Promise<StoredMachine[]> {
  return manager.findBy(machineEntity, { organizationId, id: In(ids) });
}

export async function lockMachine(manager: EntityManager, key: MachineKey): Promise<StoredMachine | null> {
  const where = 'id = ? AND organization_id = ? FOR UPDATE';
  return (await table.select(manager, where, [key.id, key.organizationId]))[0] ?? null;
}

export function lockMachines(manager: EntityManager, ids: string[]): Promise<StoredMachine[]> {
  return table.select(manager, 'id IN (?) ORDER BY id FOR UPDATE', [ids]);
}

interface MachineQuery {
  organizationId: string;
  /** A machine must match them all. */
  selectors: Labels[];
  includeRevoked?: boolean;
  afterKey?: string;
  limit: number;
}

export function listMachines(manager: EntityManager, query: MachineQuery): Promise<StoredMachine[]> {
  const { organizationId, selectors, includeRevoked, afterKey = '', limit } = query;
  const labels = selectors.flatMap((wanted) => Object.entries(wanted)).map(([key, value]) => `${key}=${value}`);
  const conditions = [
    'organization_id = ? AND name_key > ?',
    ...labels.map(() => 'FIND_IN_SET(?, labels)'),
    ...(includeRevoked ? [] : ['NOT revoked']),
  ];
  return table.select(manager, `${conditions.join(' AND ')} ORDER BY name_key LIMIT ?`, [
    organizationId,
    afterKey,
    ...labels,
    limit,
  ]);
}

/** The name keys in use that start with this one. */
export async function findNameKeys(manager: EntityManager, organizationId: string, prefix: string): Promise<string[]> {
  const rows = await manager.query<{ nameKey: string }[]>(
    'SELECT name_key AS nameKey FROM exec_machines WHERE organization_id = ? AND name_key BETWEEN ? AND ?',
    [organizationId, prefix, `${prefix}.`],
  );
  return rows.map(({ nameKey }) => nameKey);
}

/** False if its name is taken. */
export async function insertMachine(manager: EntityManager, machine: StoredMachine): Promise<boolean> {
  try {
    await table.insert(manager, [machine]);
    return true;
  } catch (error) {
    if (isDuplicateKey(error) && !(await manager.existsBy(machineEntity, { id: machine.id }))) return false;
    throw error;
  }
}

export async function updateMachine(manager: EntityManager, id: string, change: Partial<StoredMachine>): Promise<void> {
  await table.update(manager, change, 'id = ?', [id]);
}

export function findLinksOfReplica(
  manager: EntityManager,
  replicaId: string,
): Promise<Pick<StoredMachine, 'id' | 'linkNumber'>[]> {
  return manager.query('SELECT id, link_number AS linkNumber FROM exec_machines WHERE replica_id = ?', [replicaId]);
}

/** Leaves alone a machine that has opened a newer link. */
export async function markOffline(
  manager: EntityManager,
  links: Pick<StoredMachine, 'id' | 'linkNumber'>[],
  lastSeenTime: Date,
): Promise<void> {
  await manager.query(
    `UPDATE exec_machines SET replica_id = '', last_seen_time = ? WHERE id IN (?) AND (id, link_number) IN (?)`,
    [lastSeenTime, links.map(({ id }) => id), links.map(({ id, linkNumber }) => [id, linkNumber])],
  );
}
