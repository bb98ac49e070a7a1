import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { endFile } from '@nythronix/e2e/cleanups';
import { eventually } from '@nythronix/e2e/eventually';
import { startMesh } from '@nythronix/e2e/mesh';
import { runCommand } from '@nythronix/e2e/scriptedModel';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { ApprovalServiceDefinition } from '@nythronix/proto/approval';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { ExecServiceDefinition } from '@nythronix/proto/exec';
import { SshServer } from './peers/SshServer.ts';
import { median, timeMs } from './timing.ts';

const MACHINE = 'web';
const READ = 'df -h';
const WARM_UP_READS = 30;
const WARM_UP_APPROVALS = 3;
/** A card is read before it is approved, so the worker is waiting by then. */
const READING_MS = 200;

/** A read through the whole gate, and an approval through a worker, each beside ssh on an open connection. */
export async function sshBench({ reads = 300, approvals = 30 } = {}): Promise<Record<string, number>> {
  try {
    const ssh = await SshServer.start();
    await ssh.connect(MACHINE);
    const organization = await (await startMesh({ env: { NYX_POLL_MS: '5000' } })).newOrganization();
    await organization.addMachine({ name: MACHINE });
    await organization.addWorker();

    const [sshTimes, execTimes, approveTimes]: [number[], number[], number[]] = [[], [], []];
    // In turn, so that whatever else the machine does falls on both alike.
    for (let round = 0; round < WARM_UP_READS + reads; round++) {
      sshTimes.push(await timeMs(() => ssh.run(MACHINE, READ)));
      execTimes.push(await timeMs(() => read(organization)));
    }
    for (let round = 0; round < WARM_UP_APPROVALS + approvals; round++) {
      approveTimes.push(await approveToStartMs(organization));
    }

    const sshMs = median(sshTimes.slice(WARM_UP_READS));
    const execMs = median(execTimes.slice(WARM_UP_READS));
    const approveMs = median(approveTimes.slice(WARM_UP_APPROVALS));
    return {
      ssh_open_ms: sshMs,
      exec_ms: execMs,
      approve_ms: approveMs,
      exec_vs_ssh_open: execMs / sshMs,
      approve_vs_ssh_open: approveMs / sshMs,
    };
  } finally {
    await endFile();
  }
}

async function read({ owner }: TestOrganization): Promise<void> {
  const request = { requestId: randomUUID(), machine: MACHINE, command: READ };
  const { execution } = await owner.client(ExecServiceDefinition).exec(request);
  if (!execution?.outcome?.stdout.length) throw new Error(`The read printed nothing: ${execution?.errorMessage}`);
}

/** The command prints the time at which it started, which comes back to the model. */
async function approveToStartMs({ owner, model, general }: TestOrganization): Promise<number> {
  model.script(runCommand(MACHINE, 'echo "started $EPOCHREALTIME"'));
  const toolResult = new Promise<string>((resolve) => model.script(({ last }) => (resolve(last), 'Done.')));
  await owner
    .client(ChannelServiceDefinition)
    .sendMessage({ requestId: randomUUID(), channel: general.id, text: 'Go' });
  const cards = owner.client(ApprovalServiceDefinition);
  const pending = { state: 'APPROVAL_STATE_PENDING' } as const;
  const card = await eventually(async () => (await cards.listApprovals(pending)).approvals[0] ?? false);
  await delay(READING_MS);

  const approvedAtMs = Date.now();
  await cards.decideApproval({ approvalId: card.id, approve: true });
  const startedAtSecs = /started ([\d.]+)/.exec(await toolResult)?.[1];
  if (!startedAtSecs) throw new Error(`The approved command did not run: ${await toolResult}`);
  return Number(startedAtSecs) * 1000 - approvedAtMs;
}
