import type { NyxError } from '@nythronix/kit/common/errors';
import type { AuditFact, Transaction } from '@nythronix/kit/service/store/transaction';
import type { Approval } from '@nythronix/proto/approval';
import { Actor } from '@nythronix/proto/common';
import type { Execution } from '@nythronix/proto/exec';

type Subject = Pick<Execution, 'command'> & Partial<Execution>;

export function auditExecution(
  transaction: Transaction,
  organizationId: string,
  subject: Subject,
  action: string,
  details?: AuditFact['details'],
  actor: Omit<Actor, 'operatorId'> = subject.requester ?? Actor.create(),
): void {
  const { id, skillCall } = subject;
  transaction.audit(organizationId, actor, {
    action,
    subjectId: id,
    channelId: subject.channelId,
    machineId: subject.machineId,
    details: {
      execution_id: id,
      command: subject.command,
      skill: skillCall && `${skillCall.server} ${skillCall.tool} ${skillCall.argumentsJson}`,
      machine: subject.machineName,
      approval_id: subject.approvalId,
      task_id: subject.taskId,
      fleet_run_id: subject.fleetRunId,
      ...details,
    },
  });
}

export function auditDispatch(
  transaction: Transaction,
  organizationId: string,
  execution: Execution,
  { approval, runAs }: { approval?: Approval; runAs?: string },
): void {
  auditExecution(transaction, organizationId, execution, execution.skillCall ? 'worker.skill_call' : 'agent.cmd_exec', {
    verdict: approval ? 'approved' : 'read',
    reason: execution.reason,
    timeout_secs: execution.timeoutSecs,
    run_as: runAs,
    approved_by: approval?.decisions.map(({ operator }) => operator?.name).join(','),
    approver_ids: approval?.decisions.map(({ operator }) => operator?.id).join(','),
    asked_by: approval?.askedBy.map(({ name }) => name).join(','),
    categories: approval?.categories.join(','),
    check: approval?.guard?.check,
    rollback: approval?.guard?.rollback,
    require_connection: approval?.guard?.requireConnection || undefined,
  });
}

export function auditRefusal(
  transaction: Transaction,
  organizationId: string,
  subject: Subject,
  { code, message }: Pick<NyxError, 'code' | 'message'>,
  details?: AuditFact['details'],
): void {
  auditExecution(transaction, organizationId, subject, 'agent.cmd_refused', { code, message, ...details });
}

/** Output never reaches the audit log; its size does. */
export function auditEnd(transaction: Transaction, organizationId: string, execution: Execution): void {
  const { state, outcome, errorCode: code, errorMessage: message } = execution;
  if (state === 'EXECUTION_STATE_REFUSED')
    return auditRefusal(transaction, organizationId, execution, { code, message });
  if (!outcome) return auditExecution(transaction, organizationId, execution, 'agent.cmd_unknown', { message });
  // A fleet's read has one event for all its ends.
  if (execution.fleetRunId && !execution.approvalId) return;

  auditExecution(
    transaction,
    organizationId,
    execution,
    execution.skillCall ? 'worker.skill_finished' : 'agent.cmd_finished',
    {
      exit_code: outcome.exitCode,
      output_bytes: outcome.outputBytes,
      duration_ms: outcome.durationMs,
      timed_out: outcome.timedOut || undefined,
      cancelled: outcome.cancelled || undefined,
      output_withheld: execution.outputWithheld || undefined,
    },
  );
  for (const { kind, passed, exitCode, attempts } of outcome.guardSteps) {
    const step = kind.replace('GUARD_STEP_KIND_', '').toLowerCase();
    auditExecution(transaction, organizationId, execution, 'agent.guard_step', {
      step,
      passed,
      exit_code: exitCode,
      attempts,
    });
  }
}
