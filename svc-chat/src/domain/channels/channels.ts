import { notice } from '@nythronix/kit/common/notice';
import { phrase, reasonFields } from '@nythronix/kit/common/phrase';
import type { Database } from '@nythronix/kit/service/store/database';
import type { Page } from '@nythronix/kit/service/paging';
import type { Principal } from '@nythronix/kit/service/principal';
import { ApprovalInternalServiceDefinition } from '@nythronix/proto/approval';
import type {
  AddWorkerRequest,
  Channel,
  ControlChannelRequest,
  CreateChannelRequest,
  ListChannelsRequest,
  MarkReadRequest,
  RemoveWorkerRequest,
  UpdateChannelRequest,
} from '@nythronix/proto/chat';
import { applyEdit } from '@nythronix/kit/common/edits';
import { type ChannelRow, channelRows } from '../../store/channels.ts';
import { advanceReadMark } from '../../store/readMarks.ts';
import { stopAllTasks, stopTypedCommands } from '../tasks/endTask.ts';
import { createPresetWorker } from '../workers/createWorker.ts';
import { workerCatalog } from '../workers/workerCatalog.ts';
import { applyControl } from './controls.ts';
import { describeChannels } from '../log/describeChannels.ts';
import { inChannel } from '../log/inChannel.ts';
import { channelCatalog, LockedChannel, requireActive } from '../log/lockedChannel.ts';
import { addMember, removeMember } from './membership.ts';

/** Channels, as operators manage them. */
export class Channels {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  async create(caller: Principal, request: CreateChannelRequest): Promise<Channel | undefined> {
    const { id } = await this.database.transaction(async (transaction) => {
      const earlier = await channelCatalog.madeBy(transaction, caller, request);
      if (earlier) return earlier;
      const named = await channelCatalog.draft(transaction, caller, request, request.name);
      const row: ChannelRow = { ...named, archived: false, lastSequence: 0, revision: 0 };
      await channelRows.insert(transaction, row);
      await LockedChannel.edit(transaction, row, async (channel) => {
        channel.revise();
        channel.audit(caller, { action: 'chat.channel.created' });
        if (request.preset.trim() === '') return;
        await addMember(channel, caller, await createPresetWorker(transaction, caller, request.preset));
      });
      return row;
    });
    return this.get(caller, id);
  }

  async list(caller: Principal, request: ListChannelsRequest): Promise<Page<Channel>> {
    const { database } = this;
    const having = request.includeArchived ? {} : { archived: false };
    const page = await channelRows.page(database, caller.organizationId, request, having);
    return { ...page, items: await describeChannels(database, page.items, readerIdOf(caller)) };
  }

  async get(caller: Principal, reference: string): Promise<Channel | undefined> {
    const { database } = this;
    const row = await channelCatalog.get(database, caller.organizationId, reference);
    return (await describeChannels(database, [row], readerIdOf(caller)))[0];
  }

  async confirm(organizationId: string, reference: string): Promise<string> {
    const row = await channelCatalog.get(this.database, organizationId, reference);
    requireActive(row);
    return row.id;
  }

  update(caller: Principal, request: UpdateChannelRequest): Promise<Channel | undefined> {
    return this.change(caller, request.channel, async (channel) => {
      const { name, archived } = applyEdit(
        channel.row,
        { name: request.name, archived: request.archived },
        request.edit,
      );
      if (name !== channel.row.name) await rename(channel, caller, name);
      await setArchived(channel, caller, archived);
    });
  }

  addWorker(caller: Principal, request: AddWorkerRequest): Promise<Channel | undefined> {
    return this.change(caller, request.channel, async (channel) =>
      addMember(channel, caller, await workerCatalog.lock(channel.transaction, caller.organizationId, request.worker)),
    );
  }

  removeWorker(caller: Principal, request: RemoveWorkerRequest): Promise<Channel | undefined> {
    return this.change(caller, request.channel, async (channel) =>
      removeMember(
        channel,
        caller,
        await workerCatalog.get(channel.transaction, caller.organizationId, request.worker),
      ),
    );
  }

  control(caller: Principal, request: ControlChannelRequest): Promise<Channel | undefined> {
    return this.change(caller, request.channel, (channel) => applyControl(channel, caller, request));
  }

  async markRead(caller: Principal, { channel, sequence }: MarkReadRequest): Promise<void> {
    const { database } = this;
    const { id, lastSequence } = await channelCatalog.get(database, caller.organizationId, channel);
    await advanceReadMark(database, {
      operatorId: caller.id,
      channelId: id,
      sequence: Math.min(sequence, lastSequence),
    });
  }

  private async change(
    caller: Principal,
    reference: string,
    work: (channel: LockedChannel) => Promise<void>,
  ): Promise<Channel | undefined> {
    const id = await inChannel(this.database, caller.organizationId, reference, async (channel) => {
      await work(channel);
      return channel.channelId;
    });
    return this.get(caller, id);
  }
}

function readerIdOf(caller: Principal): string | undefined {
  return caller.kind === 'ACTOR_KIND_OPERATOR' ? caller.id : undefined;
}

async function rename(channel: LockedChannel, caller: Principal, typed: string): Promise<void> {
  const oldName = channel.row.name;
  Object.assign(channel.row, await channelCatalog.claimName(channel.transaction, channel.row, typed));
  if (channel.row.name === oldName) return;
  channel.revise();
  await channel.append(notice('notice.channel.renamed', { by: caller.name, name: channel.row.name }));
  channel.audit(caller, { action: 'chat.channel.renamed', details: { old_name: oldName } });
}

async function setArchived(channel: LockedChannel, caller: Principal, archived: boolean): Promise<void> {
  if (channel.row.archived === archived) return;
  if (archived) {
    for (const member of await channel.members()) await stopAllTasks(channel, member, caller);
    stopTypedCommands(channel, caller);
    channel.transaction.send(ApprovalInternalServiceDefinition, 'withdrawApprovals', channel.organizationId, {
      channelId: channel.channelId,
      ...reasonFields(phrase('notice.channel.archived', { by: caller.name })),
    });
  }
  channel.row.archived = archived;
  channel.revise();
  const code = archived ? 'channel.archived' : 'channel.restored';
  await channel.append(notice(`notice.${code}`, { by: caller.name }));
  channel.audit(caller, { action: `chat.${code}` });
}
