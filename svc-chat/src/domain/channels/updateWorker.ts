import { applyEdit, isSameValue } from '@nythronix/kit/common/edits';
import { forbidden, invalid } from '@nythronix/kit/common/errors';
import { hasRole } from '@nythronix/kit/common/roles';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import { type UpdateWorkerRequest, type Worker, WorkerSettings } from '@nythronix/proto/chat';
import { findMemberships } from '../../store/members.ts';
import { type WorkerRow, workerRows } from '../../store/workers.ts';
import { channelCatalog, LockedChannel } from '../log/lockedChannel.ts';
import { topics } from '../topics.ts';
import { auditedSettings, checkSettings } from '../workers/createWorker.ts';
import { showInChannels } from '../workers/presence.ts';
import { describeWorker, settingsOf, workerCatalog } from '../workers/workerCatalog.ts';
import { changeDesiredState } from '../workers/workers.ts';
import { removeMember } from './membership.ts';

/** Changes a worker's settings or name, or archives it, along with what that means for its channels. */
export async function updateWorker(
  transaction: Transaction,
  caller: Principal,
  request: UpdateWorkerRequest,
): Promise<Worker> {
  const { settings, name, archived, edit } = request;
  if ((settings ?? name ?? archived ?? edit) === undefined) throw invalid('request.invalid/nothing_to_change');
  const old = await workerCatalog.lock(transaction, caller.organizationId, request.worker);
  const typed = WorkerSettings.create(settings ?? old);
  const wanted = applyEdit(old, { ...typed, name, archived }, edit);

  await changeSettings(transaction, caller, old, settingsOf(wanted));
  if (wanted.name !== old.name) await rename(transaction, caller, old, wanted.name);
  if (wanted.archived !== old.archived) await setArchived(transaction, caller, old, wanted.archived);
  return describeWorker(await workerCatalog.get(transaction, caller.organizationId, old.id));
}

async function changeSettings(
  transaction: Transaction,
  caller: Principal,
  old: WorkerRow,
  typed: WorkerSettings,
): Promise<void> {
  const { id, organizationId } = old;
  const settings = await checkSettings(transaction, organizationId, typed);
  if (isSameValue(settings, settingsOf(old))) return;
  const changesLimits =
    settings.machineSelector !== old.machineSelector || settings.dailyTokenCap !== old.dailyTokenCap;
  if (changesLimits && !hasRole(caller, 'ROLE_ADMIN')) throw forbidden('auth.forbidden/limits_of_worker');
  await workerRows.update(transaction, id, settings);
  const details = auditedSettings({ ...old, ...settings });
  transaction.audit(organizationId, caller, { action: 'chat.worker.updated', subjectId: id, details });
  transaction.wake(topics.worker(id));
}

async function rename(transaction: Transaction, caller: Principal, old: WorkerRow, typed: string): Promise<void> {
  const { id, organizationId } = old;
  const named = await workerCatalog.claimName(transaction, old, typed);
  if (named.name === old.name) return;
  await workerRows.update(transaction, id, named);
  const details = { worker: named.name, old_name: old.name };
  transaction.audit(organizationId, caller, { action: 'chat.worker.renamed', subjectId: id, details });
  transaction.wake(topics.worker(id));
  await showInChannels(transaction, old);
}

async function setArchived(
  transaction: Transaction,
  caller: Principal,
  worker: WorkerRow,
  archived: boolean,
): Promise<void> {
  const { id, organizationId, name } = worker;
  if (archived) {
    for (const { channelId } of await findMemberships(transaction, worker)) {
      const row = await channelCatalog.lock(transaction, organizationId, channelId);
      await LockedChannel.edit(transaction, row, (channel) => removeMember(channel, caller, worker));
    }
    await changeDesiredState(transaction, caller, worker, 'DESIRED_STATE_STOPPED');
  }
  await workerRows.update(transaction, id, { archived });
  const action = archived ? 'chat.worker.archived' : 'chat.worker.restored';
  transaction.audit(organizationId, caller, { action, subjectId: id, details: { worker: name } });
}
