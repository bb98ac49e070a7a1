import type { Database } from '@nythronix/kit/service/store/database';
import { refused } from '@nythronix/kit/common/errors';
import { numericCursor, type Page, type PageRequest, readPage } from '@nythronix/kit/service/paging';
import type { Principal } from '@nythronix/kit/service/principal';
import type { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import { Preset, type SavePresetRequest } from '@nythronix/proto/chat';
import { applyEdit } from '@nythronix/kit/common/edits';
import { nameKeyOf } from '../../store/namedRows.ts';
import { findOwnPresets, type PresetRow, presetRows } from '../../store/presets.ts';
import { findWorkersWithPreset } from '../../store/workers.ts';
import { Catalog } from '../catalog.ts';
import { topics } from '../topics.ts';
import { BUILT_IN_PRESETS } from './builtInPresets.ts';

const MAX_OWN_PRESETS = 200;

export const presetCatalog = new Catalog('preset', presetRows);

function findBuiltIn(reference: string): Preset | undefined {
  return BUILT_IN_PRESETS.find(({ id, name }) => [id, nameKeyOf(name)].includes(nameKeyOf(reference)));
}

export async function findPreset(
  session: Session,
  organizationId: string,
  reference: string,
  lock?: typeof FOR_UPDATE,
): Promise<Preset | undefined> {
  const found = findBuiltIn(reference) ?? (await presetRows.find(session, organizationId, reference, lock));
  return found ? Preset.create(found) : undefined;
}

/** The built-in presets, and an organization's own. */
export class Presets {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  async list(organizationId: string, request: PageRequest): Promise<Page<Preset>> {
    const own = await findOwnPresets(this.database, organizationId);
    const all = [...BUILT_IN_PRESETS, ...own.map((row) => Preset.create(row))];
    return readPage(request, {
      read: (cursor) => Promise.resolve(all.slice(cursor ? numericCursor(cursor) : 0)),
      cursorOf: (preset) => all.indexOf(preset) + 1,
      bytesOf: (preset) => Buffer.byteLength(JSON.stringify(preset)),
    });
  }

  save(caller: Principal, request: SavePresetRequest): Promise<Preset> {
    const { id, ...typed } = Preset.create(request.preset);
    const servers = [...new Set(typed.mcpServers.map((server) => server.trim()).filter(Boolean))];
    const given = { name: typed.name, instructions: typed.instructions, mcpServers: servers };
    return this.database.transaction(async (transaction) => {
      const earlier = await presetCatalog.madeBy(transaction, caller, request);
      if (earlier) return Preset.create(earlier);
      const old = id ? await lockOwn(transaction, caller.organizationId, id) : undefined;
      const { name, instructions, mcpServers } = applyEdit(Preset.create(old), given, request.edit);
      if (findBuiltIn(name)) presetCatalog.taken(name.trim());
      const named = old
        ? { ...old, ...(await presetCatalog.claimName(transaction, old, name)) }
        : await presetCatalog.draft(transaction, caller, request, name);
      const row = { ...named, instructions, mcpServers };
      await (old ? replace(transaction, row) : insert(transaction, row));
      transaction.audit(caller.organizationId, caller, {
        action: old ? 'chat.preset.updated' : 'chat.preset.created',
        subjectId: row.id,
        details: { preset: row.name, instructions, mcp_servers: mcpServers.join(',') },
      });
      return Preset.create(row);
    });
  }

  async delete(caller: Principal, reference: string): Promise<void> {
    const { organizationId } = caller;
    await this.database.transaction(async (transaction) => {
      const { id, name } = await lockOwn(transaction, organizationId, reference);
      const [user] = await findWorkersWithPreset(transaction, organizationId, id);
      if (user) throw refused('preset.in_use', { worker: user.name, preset: name });
      await presetRows.delete(transaction, id);
      transaction.audit(organizationId, caller, {
        action: 'chat.preset.deleted',
        subjectId: id,
        details: { preset: name },
      });
    });
  }
}

function lockOwn(session: Session, organizationId: string, reference: string): Promise<PresetRow> {
  if (findBuiltIn(reference)) {
    throw refused('preset.built_in');
  }
  return presetCatalog.lock(session, organizationId, reference);
}

async function insert(session: Session, row: PresetRow): Promise<void> {
  if ((await presetRows.count(session, row.organizationId)) >= MAX_OWN_PRESETS) {
    throw refused('preset.too_many', { limit: MAX_OWN_PRESETS });
  }
  await presetRows.insert(session, row);
}

async function replace(transaction: Transaction, row: PresetRow): Promise<void> {
  await presetRows.update(transaction, row.id, row);
  const users = await findWorkersWithPreset(transaction, row.organizationId, row.id);
  for (const { id } of users) transaction.wake(topics.worker(id));
}
