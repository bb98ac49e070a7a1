import { NyxError, Status } from '@nythronix/kit/common/errors';
import { phraseOr } from '@nythronix/kit/common/phrase';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Caller } from '@nythronix/kit/service/serve';
import {
  ExecRequest,
  type ExecServiceImplementation,
  type ExecStreamResponse,
  type Execution,
} from '@nythronix/proto/exec';
import type { Domain } from '../domain/domain.ts';
import { getExecution, listPage } from '../domain/executions/history.ts';
import { postWithRunbook } from '../domain/runbooks.ts';

export function execHandlers(domain: Domain): ExecServiceImplementation<Caller> {
  const { contexts, commands, progress, fleetReads, rolloutControls, skillCalls, database } = domain;

  /** A command that never started is an error, whether the gate or the agent refused it. */
  async function* run(
    caller: Principal,
    request: ExecRequest,
    audience: 'call' | 'stream',
    signal: AbortSignal,
  ): AsyncGenerator<ExecStreamResponse> {
    const { execution, isNew } = await commands.submit(
      { caller, context: contexts.ofCall(caller, request.taskId), audience },
      request,
    );
    for await (const update of progress.follow(execution, isNew, signal)) {
      if (update.execution?.state === 'EXECUTION_STATE_REFUSED') {
        const { errorCode, errorMessage, errorPhrase } = update.execution;
        throw new NyxError(
          execution.errorStatus || Status.FAILED_PRECONDITION,
          errorCode,
          phraseOr(errorPhrase, errorMessage),
        );
      }
      yield update;
    }
  }

  return {
    async exec(request, { principal, signal }) {
      let execution: Execution | undefined;
      for await (const update of run(principal, request, 'call', signal)) execution = update.execution ?? execution;
      return { execution };
    },
    execStream({ exec = ExecRequest.create() }, { principal, signal }) {
      return run(principal, exec, 'stream', signal);
    },
    async execFleet(request, { principal, signal }) {
      const started = await fleetReads.start(await contexts.ofCall(principal, request.taskId), request);
      return { fleetRun: await fleetReads.awaitEnd(started, signal) };
    },
    async requestApproval(request, { principal }) {
      const context = await contexts.ofCall(principal, request.taskId, request.channelId, request.threadId);
      const approval = await postWithRunbook(database, principal, request, (filled) =>
        domain.cardRequests.request(context, filled),
      );
      return { approval };
    },
    async previewCommand(request, { principal }) {
      return domain.cardRequests.preview(await contexts.ofCall(principal, ''), request);
    },
    async cancelExecution({ executionId }, { principal }) {
      await domain.cancellations.cancel(principal, executionId);
      return {};
    },
    async getExecution(request, { principal }) {
      const context = await contexts.ofCall(principal, request.taskId);
      return { execution: await getExecution(database, principal, request.executionId, context) };
    },
    async listExecutions(request, { principal }) {
      const { items, nextPageToken } = await listPage(database, {
        ...request,
        organizationId: principal.organizationId,
      });
      return { executions: items, nextPageToken };
    },
    async *watchRollout({ approvalId }, { principal, signal }) {
      for await (const fleetRun of rolloutControls.watch(principal, approvalId, signal)) yield { fleetRun };
    },
    async haltRollout({ fleetRunId }, { principal }) {
      return { fleetRun: await rolloutControls.halt(principal, fleetRunId) };
    },
    async retryRollout(request, { principal }) {
      return { approval: await rolloutControls.retry(principal, request) };
    },
    async undoPlan(request, { principal }) {
      return { approval: await rolloutControls.undo(principal, request) };
    },
    beginSkillCall(request, { principal }) {
      return skillCalls.begin(principal, request);
    },
    async finishSkillCall(request, { principal }) {
      return { execution: await skillCalls.finish(principal, request) };
    },
  };
}
