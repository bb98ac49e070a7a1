import { createHmac } from 'node:crypto';
import { alreadyExists, exhausted } from '@nythronix/kit/common/errors';
import type { Page, PageRequest } from '@nythronix/kit/service/paging';
import type { Principal } from '@nythronix/kit/service/principal';
import type { AuditFact, Transaction } from '@nythronix/kit/service/store/transaction';
import { type EntityManager, type EntitySchema, type FindOptionsWhere, In } from 'typeorm';
import { channelEntity } from '../../store/channels.ts';
import type { IntegrationRow } from '../../store/integrations/integrationRows.ts';
import { pageByName } from '../../store/namedRows.ts';
import { Catalog } from '../catalog.ts';
import { channelCatalog, requireActive } from '../channels/lockedChannel.ts';

const SECRET_REPEAT_MS = 3_600_000;

export type WithChannel<Row> = Row & { channelName: string };
interface CreateRequest {
  requestId: string;
  name: string;
  channel: string;
}

/** How alert hooks, schedules and notifiers are made, listed and audited. */
export class IntegrationCatalog<Row extends IntegrationRow> extends Catalog<Row> {
  private readonly kind: string;
  private readonly rows: EntitySchema<Row>;
  private readonly maxCount: number;

  constructor(kind: string, rows: EntitySchema<Row>, maxCount: number) {
    super(kind, rows);
    this.kind = kind;
    this.rows = rows;
    this.maxCount = maxCount;
  }

  async draftInChannel(manager: EntityManager, caller: Principal, request: CreateRequest): Promise<IntegrationRow> {
    const { organizationId } = caller;
    if ((await manager.countBy(this.rows, { organizationId } as FindOptionsWhere<Row>)) >= this.maxCount) {
      throw exhausted(
        `${this.kind}.too_many`,
        `An organization has up to ${this.maxCount} of these. Delete one first.`,
      );
    }
    const channel = request.channel ? await channelCatalog.get(manager, organizationId, request.channel) : undefined;
    if (channel) requireActive(channel);
    const named = await this.draft(manager, caller, request, request.name);
    return { ...named, channelId: channel?.id ?? '', createTime: new Date(), dueTime: null, problem: '' };
  }

  async list(manager: EntityManager, organizationId: string, request: PageRequest): Promise<Page<WithChannel<Row>>> {
    const where = { organizationId } as FindOptionsWhere<Row> & { organizationId: string };
    const page = await pageByName(manager, this.rows, where, request);
    const channels = await manager.findBy(channelEntity, { id: In(page.items.map(({ channelId }) => channelId)) });
    const names = new Map(channels.map(({ id, name }) => [id, name]));
    return { ...page, items: page.items.map((row) => ({ ...row, channelName: names.get(row.channelId) ?? '' })) };
  }

  async withChannel(manager: EntityManager, row: Row): Promise<WithChannel<Row>> {
    return { ...row, channelName: (await manager.findOneBy(channelEntity, { id: row.channelId }))?.name ?? '' };
  }

  async remove(transaction: Transaction, caller: Principal, reference: string): Promise<Row> {
    const row = await this.lock(transaction.manager, caller.organizationId, reference);
    await transaction.manager.delete(this.rows, { id: row.id });
    this.audit(transaction, caller, 'deleted', row);
    return row;
  }

  audit(transaction: Transaction, caller: Principal, verb: string, row: Row, details: AuditFact['details'] = {}): void {
    const { id: subjectId, organizationId, channelId, name } = row;
    const action = `chat.${this.kind}.${verb}`;
    transaction.audit(organizationId, caller, { action, subjectId, channelId, details: { name, ...details } });
  }
}

/** It rests on the request_id, which is stored only as a hash. So only a caller who lost the answer can get it again. */
export function derivedSecret(meshSecret: string, { id, createTime }: IntegrationRow, requestId: string): Buffer {
  if (Date.now() - createTime.getTime() > SECRET_REPEAT_MS) {
    throw alreadyExists('request.already_done', 'This request was carried out, and its secret is not shown again.');
  }
  return createHmac('sha256', meshSecret).update(`integration\n${id}\n${requestId}`).digest();
}
