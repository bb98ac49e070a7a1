// The entry point of a thread that does a read's blocking work on files, one job at a time.
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '@nythronix/kit/common/errors';
import { localSystem, type LocalSystemOptions, type ProgramAnswer } from '@nythronix/policy/localSystem';
import { mounts } from '@nythronix/policy/mounts';
import { type ResolvedStage, resolveStage } from '@nythronix/policy/resolveStage';
import { compileTuning } from '@nythronix/policy/tuning';
import { FileRights } from './fileRights.ts';
import type { FromThread, Job, JobContext, Jobs, ToThread } from './jobs.ts';
import { openFiles } from './openFiles.ts';
import { PathWatch } from './pathWatch.ts';

const REMOTE_FILE_SYSTEM = /^(fuse|nfs|cifs|smb|ceph|9p|afs|lustre|glusterfs|virtiofs|autofs)/;

const watch = new PathWatch(workerData as SharedArrayBuffer);
const awaitedAnswers = new Map<number, (answer: ProgramAnswer) => void>();
let lastRunId = 0;
let rights: FileRights | undefined;

const send = (message: FromThread): void => parentPort!.postMessage(message);

parentPort!.on('message', (message: ToThread) => {
  if ('answer' in message) {
    awaitedAnswers.get(message.runId)?.(message.answer);
    awaitedAnswers.delete(message.runId);
    return;
  }
  void perform(message.job, message.context, message.stuckPaths)
    .then(
      (result): FromThread => ({ result }),
      (error: unknown): FromThread => ({ failure: messageOf(error) }),
    )
    .then((reply) => {
      watch.set('');
      send(reply);
    });
});

async function perform(job: Job, context: JobContext, stuckPaths: string[]): Promise<Jobs[keyof Jobs]['result']> {
  const { account, tuning, inspects } = context;
  const ownRights = (rights ??= new FileRights(account));
  const hungPlaces = stuckPaths.map(placeOf);
  const beforeTouching = (path: string): void => {
    const hung = hungPlaces.find((place) => `${path}/`.startsWith(`${place}/`));
    if (hung) throw new Error(`${hung} does not answer, and an earlier read is still waiting for it.`);
    watch.set(path);
    ownRights.check(path);
  };

  if (job.kind === 'open') {
    ownRights.become('account');
    return openFiles(job.request, {
      secrets: compileTuning(tuning).secrets,
      rights: ownRights,
      inspects,
      beforeTouching,
    });
  }
  ownRights.become(inspects ? 'root' : 'account');
  const system = localSystem({ cwd: account.cwd, home: account.home, tuning, beforeTouching, run });
  const resolved: ResolvedStage[] = [];
  for (const stage of job.request) resolved.push(await resolveStage(stage, system));
  return resolved;
}

/** All of a network mount hangs together. On a local disk, only the path itself is suspect. */
function placeOf(stuckPath: string): string {
  const above = mounts().filter(({ path }) => `${stuckPath}/`.startsWith(`${path}/`));
  return above.findLast(({ type }) => REMOTE_FILE_SYSTEM.test(type))?.path ?? stuckPath;
}

const run: LocalSystemOptions['run'] = (argv, env) =>
  new Promise((resolve) => {
    watch.set('');
    awaitedAnswers.set(++lastRunId, resolve);
    send({ runId: lastRunId, argv, env });
  });
