// What the audit log says of an execution. Output never reaches it; its size does.
import type { NyxError } from '@nythronix/kit/common/errors';
import { stepsOn } from '@nythronix/kit/common/plans';
import type { AuditFact } from '@nythronix/kit/service/store/transaction';
import type { Approval } from '@nythronix/proto/approval';
import { Actor } from '@nythronix/proto/common';
import type { Execution } from '@nythronix/proto/exec';

export interface AuditEntry {
  type: 'audit';
  actor: Actor;
  fact: AuditFact;
}

export function auditEntry(subject: Partial<Execution>, action: string, details?: AuditFact['details']): AuditEntry {
  const { id, skillCall, channelId, machineId, requester = Actor.create() } = subject;
  const common = {
    execution_id: id,
    command: subject.command,
    skill: skillCall && `${skillCall.server} ${skillCall.tool} ${skillCall.argumentsJson}`,
    machine: subject.machineName,
    run_as: subject.runAs,
    approval_id: subject.approvalId,
    task_id: subject.taskId,
    fleet_run_id: subject.fleetRunId,
  };
  const fact = { action, subjectId: id, channelId, machineId, details: { ...common, ...details } };
  return { type: 'audit', actor: requester, fact };
}

/** One for each step of a plan and for its apply, since each of them is let through to the machine here. */
export function dispatchEntries(execution: Execution, approval?: Approval): AuditEntry[] {
  if (!approval?.plan) return [dispatchEntry(execution, approval)];
  const { apply, check } = approval.plan;
  const steps = stepsOn(approval, execution.machineId).map((step, index) => ({ ...step, step: String(index + 1) }));
  return [...steps, { command: apply, undo: '', step: 'apply' }]
    .filter(({ command }) => command)
    .map(({ command, undo, step }) =>
      dispatchEntry({ ...execution, command }, approval, { step, rollback: undo, check }),
    );
}

function dispatchEntry(execution: Execution, approval?: Approval, ofStep?: AuditFact['details']): AuditEntry {
  return auditEntry(execution, execution.skillCall ? 'worker.skill_call' : 'agent.cmd_exec', {
    verdict: approval ? 'approved' : 'read',
    reason: execution.reason,
    timeout_secs: execution.timeoutSecs,
    approved_by: approval?.decisions.map(({ operator }) => operator?.name).join(','),
    approver_ids: approval?.decisions.map(({ operator }) => operator?.id).join(','),
    asked_by: approval?.askedBy.map(({ name }) => name).join(','),
    categories: approval?.categories.join(','),
    check: approval?.guard?.check,
    rollback: approval?.guard?.rollback,
    require_connection: approval?.guard?.requireConnection || undefined,
    plan_sha256: approval?.planSha256,
    ...ofStep,
  });
}

/** To need approval is the ordinary first step towards a card, so it is kept apart from refusals. */
export function refusalEntry(
  subject: Partial<Execution & { selector: string }>,
  { code, message }: NyxError,
): AuditEntry {
  const action = code === 'approval.required' ? 'agent.cmd_needs_approval' : 'agent.cmd_refused';
  return auditEntry(subject, action, { code, message, selector: subject.selector, verdict: 'not_started' });
}

/** For any end but a refusal. */
export function endEntries(execution: Execution): AuditEntry[] {
  const { state, outcome, cause, skillCall } = execution;
  const verdict = { verdict: shortName(execution.verdict), cause, cancelled_by: execution.cancelledBy?.name };
  if (!outcome) {
    const action = state === 'EXECUTION_STATE_UNKNOWN' ? 'agent.cmd_unknown' : 'agent.cmd_not_started';
    return [auditEntry(execution, action, { ...verdict, message: execution.errorMessage })];
  }
  // A fleet's read has one event for all its ends.
  if (execution.fleetRunId && !execution.approvalId) return [];

  return [
    auditEntry(execution, skillCall ? 'worker.skill_finished' : 'agent.cmd_finished', {
      ...verdict,
      exit_code: outcome.exitUnknown ? undefined : outcome.exitCode,
      output_bytes: outcome.outputBytes,
      duration_ms: outcome.durationMs,
      timed_out: outcome.timedOut || undefined,
      cancelled: outcome.cancelled || undefined,
      output_withheld: execution.outputWithheld || undefined,
    }),
    ...outcome.guardSteps.map(({ kind, passed, exitCode, attempts }) =>
      auditEntry(execution, 'agent.guard_step', { step: shortName(kind), passed, exit_code: exitCode, attempts }),
    ),
    ...outcome.steps.map(({ kind, step, command, path, passed, exitCode }) =>
      auditEntry({ ...execution, command }, 'agent.plan_step', {
        kind: shortName(kind),
        step: step || undefined,
        path,
        passed,
        exit_code: exitCode,
      }),
    ),
  ];
}

function shortName(enumValue: string): string {
  return enumValue.replace(/^(VERDICT|GUARD_STEP_KIND|STEP_KIND)_/, '').toLowerCase();
}
