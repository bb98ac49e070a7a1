import { newId } from '@nythronix/kit/client/ids';
import { formatLabels, parseSelector } from '@nythronix/kit/common/labels';
import { SILENCE } from '@nythronix/kit/common/phrase';
import type { Principal } from '@nythronix/kit/service/principal';
import { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import type { Session } from '@nythronix/kit/service/store/session';
import type { AuditFact, Transaction } from '@nythronix/kit/service/store/transaction';
import { CreateWorkerRequest, type DesiredState, WorkerSettings } from '@nythronix/proto/chat';
import { type WorkerRow, workerRows } from '../../store/workers.ts';
import { findPreset, presetCatalog } from './presets.ts';
import { workerCatalog } from './workerCatalog.ts';

const MAX_SLUG_LENGTH = 24;

/** Settings as they are stored: the preset by its id, and the selector in one spelling. */
export async function checkSettings(
  session: Session,
  organizationId: string,
  settings = WorkerSettings.create(),
): Promise<WorkerSettings> {
  const reference = settings.presetId.trim();
  // The lock keeps the preset from being deleted before the worker is stored.
  const preset = reference
    ? ((await findPreset(session, organizationId, reference, FOR_UPDATE)) ?? presetCatalog.missing(reference))
    : undefined;
  return {
    ...settings,
    presetId: preset?.id ?? '',
    machineSelector: formatLabels(parseSelector(settings.machineSelector)),
  };
}

export function auditedSettings(worker: WorkerRow): AuditFact['details'] {
  return {
    worker: worker.name,
    preset_id: worker.presetId,
    zone: worker.zone,
    machine_selector: worker.machineSelector,
    daily_token_cap: worker.dailyTokenCap,
  };
}

export async function createWorker(
  transaction: Transaction,
  caller: Principal,
  request: CreateWorkerRequest,
  desiredState: DesiredState,
): Promise<WorkerRow> {
  const worker: WorkerRow = {
    ...(await workerCatalog.draft(transaction, caller, request, request.name)),
    ...(await checkSettings(transaction, caller.organizationId, request.settings)),
    memoryScope: request.memoryScope === 'MEMORY_SCOPE_CHANNEL' ? 'MEMORY_SCOPE_CHANNEL' : 'MEMORY_SCOPE_WORKER',
    desiredState,
    observedState: 'OBSERVED_STATE_STOPPED',
    observedReason: SILENCE,
    epoch: 0,
    epochClaimed: false,
    epochTime: transaction.clock.now(),
    heardFrom: false,
    online: false,
    heartbeatTime: null,
    model: '',
    problem: SILENCE,
    archived: false,
  };
  await workerRows.insert(transaction, worker);
  transaction.audit(caller.organizationId, caller, {
    action: 'chat.worker.created',
    subjectId: worker.id,
    details: { ...auditedSettings(worker), memory_scope: worker.memoryScope, desired_state: desiredState },
  });
  return worker;
}

/** A running worker for a new channel, named after its preset: `postgresql`, then `postgresql-2`. */
export async function createPresetWorker(
  transaction: Transaction,
  caller: Principal,
  reference: string,
): Promise<WorkerRow> {
  const { organizationId } = caller;
  const preset = (await findPreset(transaction, organizationId, reference)) ?? presetCatalog.missing(reference);
  const words = preset.name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['worker'];
  const slug = words.join('-').slice(0, MAX_SLUG_LENGTH);
  let name = slug;
  for (let copy = 2; await workerRows.find(transaction, organizationId, name); copy++) name = `${slug}-${copy}`;
  const request = CreateWorkerRequest.create({ requestId: newId(), name, settings: { presetId: preset.id } });
  return createWorker(transaction, caller, request, 'DESIRED_STATE_RUNNING');
}
