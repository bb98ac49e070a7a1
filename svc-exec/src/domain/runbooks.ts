import { newId } from '@nythronix/kit/client/ids';
import { conflict, invalid, notFound, refused } from '@nythronix/kit/common/errors';
import { fillRunbook, parseRunbookFile } from '@nythronix/kit/common/planFiles/runbookFile';
import { type Page, type PageRequest, readPage } from '@nythronix/kit/service/paging';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Database } from '@nythronix/kit/service/store/database';
import type { Session } from '@nythronix/kit/service/store/session';
import { validateRequest } from '@nythronix/kit/service/validateRequest';
import type { Approval } from '@nythronix/proto/approval';
import { type RequestApprovalRequest, Runbook, type SaveRunbookRequest } from '@nythronix/proto/exec';
import { countRunbooks, deleteRunbook, findRunbook, listRunbooks, noteRun, writeRunbook } from '../store/runbooks.ts';

const MAX_RUNBOOKS = 500;
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u;
/** The card itself shows the whole of each value. */
const MAX_VALUE_IN_REASON = 60;

export function pageOfRunbooks(session: Session, organizationId: string, request: PageRequest): Promise<Page<Runbook>> {
  return readPage(request, {
    read: (cursor, limit) => listRunbooks(session, organizationId, cursor ?? '', limit),
    cursorOf: ({ name }) => name,
    bytesOf: (runbook) => Runbook.encode(runbook).finish().length,
  });
}

export async function getRunbook(
  session: Session,
  organizationId: string,
  name: string,
  version = 0,
): Promise<Runbook> {
  const runbook = await findRunbook(session, organizationId, name, version);
  if (runbook) return runbook;
  throw version ? notFound('runbook.not_found/version', { name, version }) : notFound('runbook.not_found', { name });
}

export function saveRunbook(database: Database, caller: Principal, request: SaveRunbookRequest): Promise<Runbook> {
  const { organizationId } = caller;
  const { file, baseVersion } = request;
  const name = request.name.trim();
  if (!NAME.test(name)) throw invalid('runbook.invalid_name');
  const parsed = parseRunbookFile(file);
  return database.transaction(async (transaction) => {
    const latest = await findRunbook(transaction, organizationId, name);
    if (latest?.file === file) return latest;
    if (!latest && baseVersion > 0) throw notFound('runbook.not_found', { name });
    if (latest && latest.version !== baseVersion) throw conflict('runbook.changed', { name, version: latest.version });
    if (!latest && (await countRunbooks(transaction, organizationId)) >= MAX_RUNBOOKS) {
      throw refused('runbook.too_many', { limit: MAX_RUNBOOKS });
    }
    const version = baseVersion + 1;
    const runbook: Runbook = {
      ...parsed,
      id: latest?.id ?? newId(),
      name: latest?.name ?? name,
      version,
      file,
      savedByName: caller.name,
      saveTime: transaction.clock.now(),
    };
    if (!(await writeRunbook(transaction, organizationId, runbook)))
      throw conflict('runbook.changed', { name, version });
    transaction.audit(organizationId, caller, {
      action: latest ? 'exec.runbook.updated' : 'exec.runbook.created',
      subjectId: runbook.id,
      details: { runbook: runbook.name, version, file },
    });
    return runbook;
  });
}

export function removeRunbook(database: Database, caller: Principal, reference: string): Promise<void> {
  return database.transaction(async (transaction) => {
    const { id, name, version } = await getRunbook(transaction, caller.organizationId, reference);
    await deleteRunbook(transaction, id);
    transaction.audit(caller.organizationId, caller, {
      action: 'exec.runbook.deleted',
      subjectId: id,
      details: { runbook: name, version },
    });
  });
}

/** Posts a request's card. If it names a runbook, that is filled in first, and goes the way of any plan. */
export async function postWithRunbook(
  database: Database,
  caller: Principal,
  request: RequestApprovalRequest,
  post: (request: RequestApprovalRequest) => Promise<Approval>,
): Promise<Approval> {
  const call = request.runbook;
  if (!call) return post(request);
  if (request.plan || request.command || request.skillCall) throw invalid('runbook.not_alone');
  const runbook = await getRunbook(database, caller.organizationId, call.runbook, call.version);
  const { id, name, version } = runbook;
  const { plan, values } = fillRunbook(runbook, call.values);
  validateRequest('nythronix.approval.v1.Plan', plan, 'plan.');
  const pairs = Object.entries(values).map(([key, value]) => `${key}=${shortened(value)}`);
  const reason = `${request.reason}\n${['/runbook', name, `v${version}`, ...pairs].join(' ')}`;
  const approval = await post({ ...request, runbook: undefined, plan, reason });
  await database.transaction(async (transaction) => {
    if (!(await noteRun(transaction, approval.id))) return;
    transaction.audit(caller.organizationId, caller, {
      action: 'exec.runbook.requested',
      subjectId: id,
      channelId: approval.channelId,
      details: { runbook: name, version, values: JSON.stringify(values), approval_id: approval.id },
    });
  });
  return approval;
}

function shortened(value: string): string {
  return value.length > MAX_VALUE_IN_REASON ? `${value.slice(0, MAX_VALUE_IN_REASON).toWellFormed()}…` : value;
}
