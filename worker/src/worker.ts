import { hasCode, isTransient, messageOf, NyxError, Status } from '@nythronix/kit/common/errors';
import { connectGateway, gatewayAddressOf } from '@nythronix/kit/client/gatewayClient';
import type { Logger } from '@nythronix/kit/client/log';
import type { Quit } from '@nythronix/kit/client/runProcess';
import { repeat, type Running } from '@nythronix/kit/client/running';
import { SettingsError } from '@nythronix/kit/client/settings';
import { sentences, verbatim } from '@nythronix/kit/common/phrase';
import { Caller, controlPlaneOf } from './controlPlane.ts';
import { Model } from './model/model.ts';
import { checkModel } from './modelCheck.ts';
import { RollupWriter } from './rollupWriter.ts';
import { Secrets } from './secrets.ts';
import type { Settings } from './settings.ts';
import { Skills } from './skills/skills.ts';
import { Leases } from './task/leases.ts';
import { runTask } from './task/runTask.ts';
import type { WorkerParts } from './task/workerParts.ts';

const LEAVING_MS = 1000;
const HEARTBEAT_MS = 5000;
const MAX_PROBLEM_LENGTH = 1000;

/** Calls `quit` once its credential is void: another copy has taken over, or the worker was stopped. */
export function startWorker(settings: Settings, log: Logger, quit: Quit): Running {
  const gateway = connectGateway(gatewayAddressOf(settings), settings.NYX_WORKER_TOKEN);
  const plane = controlPlaneOf(gateway);
  const secrets = Secrets.of(settings);
  const { model, profileProblem } = openModel(settings, secrets, log);
  const skills = new Skills(settings.NYX_MCP_SERVERS, secrets);
  const rollups = model && new RollupWriter({ plane, model, log });
  const parts: WorkerParts = { plane, model, profileProblem, skills, secrets, log };
  const leases = new Leases((lease, signal) => runTask(lease, parts, signal));

  const keepDoing = (name: string, intervalMs: number, work: (signal: AbortSignal) => Promise<unknown>): Running =>
    repeat({ name, intervalMs, log }, async (signal) => {
      try {
        await work(signal);
      } catch (error) {
        if (isTransient(error)) return log.debug(`${name}: ${messageOf(error)}`);
        if (!isVoidCredential(error)) throw new Error(secrets.scrub(messageOf(error)));
        quit(messageOf(error));
      }
    });

  // A stopped worker says so at once, though the supervisor may take seconds to end it.
  let isStopped = false;
  const sendHeartbeat = (signal?: AbortSignal, leaving = isStopped): Promise<unknown> => {
    const said = sentences(verbatim(profileProblem ?? ''), model?.problem, ...skills.problems());
    const problem = said.text.slice(0, MAX_PROBLEM_LENGTH);
    const problemPhrase = said.key && problem === said.text ? said : undefined;
    return plane.tasks.heartbeat(
      { model: model?.name, problem, problemPhrase, leaving },
      { signal, timeoutMs: leaving ? LEAVING_MS : HEARTBEAT_MS },
    );
  };

  const answerChecks = async (checked: Model, signal: AbortSignal): Promise<void> => {
    for await (const { checkId, timeoutSecs } of plane.diagnosis.watchModelChecks({}, { signal })) {
      const failure = await checkModel(plane, checked, timeoutSecs, signal);
      // So that whoever gets the result no longer sees a problem that the check has cleared.
      await sendHeartbeat(signal);
      await new Caller(signal).call(plane.diagnosis.finishModelCheck, { checkId, failure });
    }
  };

  const loops = [
    keepDoing('heartbeat', HEARTBEAT_MS, (signal) => sendHeartbeat(signal)),
    keepDoing('leasing', 500, async (signal) => {
      for await (const leased of plane.tasks.leaseTasks({}, { signal })) {
        skills.use(leased.preset?.mcpServers ?? []);
        leases.reconcile(leased);
        const wasStopped = isStopped;
        isStopped = leased.worker?.desiredState === 'DESIRED_STATE_STOPPED';
        if (isStopped !== wasStopped) await sendHeartbeat(signal);
      }
    }),
    ...(model ? [keepDoing('model checks', 2000, (signal) => answerChecks(model, signal))] : []),
    ...(rollups ? [keepDoing('rollups', 2000, (signal) => rollups.follow(signal))] : []),
  ];

  return {
    async stop() {
      await Promise.all(loops.map((loop) => loop.stop()));
      await leases.stop();
      await sendHeartbeat(undefined, true).catch((error: unknown) => log.debug(`last heartbeat: ${messageOf(error)}`));
      await skills.stop();
      gateway.close();
    },
  };
}

function openModel(settings: Settings, secrets: Secrets, log: Logger): Pick<WorkerParts, 'model' | 'profileProblem'> {
  try {
    return { model: Model.of(settings, secrets), profileProblem: settings.NYX_LLM_PROBLEM };
  } catch (error) {
    if (!(error instanceof SettingsError)) throw error;
    const profileProblem = secrets.scrub(error.message);
    log.error(profileProblem);
    return { profileProblem };
  }
}

function isVoidCredential(error: unknown): boolean {
  return (error instanceof NyxError && error.status === Status.UNAUTHENTICATED) || hasCode(error, 'worker.stale_epoch');
}
