import { randomBytes, randomUUID } from 'node:crypto';
import { linkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { callTool, type RecordedRequest, runCommand, type ScriptedReply } from '@nythronix/e2e/scriptedModel';
import { hasCode, NyxError } from '@nythronix/kit/common/errors';
import type { GatewayConnection } from '@nythronix/kit/client/gatewayClient';
import { retryTransient } from '@nythronix/kit/client/retry';
import { pause } from '@nythronix/kit/client/running';
import { type Approval, ApprovalServiceDefinition, type Guard, type Plan } from '@nythronix/proto/approval';
import { ChannelServiceDefinition, type Message } from '@nythronix/proto/chat';
import { type ExecRequest, ExecServiceDefinition, type Execution, type FleetRun } from '@nythronix/proto/exec';
import type { Dice } from './Dice.ts';
import { hasEnded, jobIn, type Witnessed } from './History.ts';
import { PLAN_FAILURES, planFileOf, trailedPlan } from './planTrails.ts';
import { DRIFTED_CONTENT, guardedChange, guardedEdit, type GuardedPlan, OLD_CONTENT } from './trails.ts';
import type { World } from './world.ts';

/** What people and workers do during the run. Each job returns whether it went through. */
export class Jobs {
  readonly witnessed: Witnessed = {
    approvedJobs: new Set(),
    retriedJobs: new Set(),
    sent: [],
    notes: new Set(),
    received: [],
    surprises: [],
  };
  readonly #world: World;
  readonly #gateway: GatewayConnection;
  readonly #dice: Dice;
  readonly #signal: AbortSignal;

  constructor(world: World, gateway: GatewayConnection, dice: Dice, signal: AbortSignal) {
    this.#world = world;
    this.#gateway = gateway;
    this.#dice = dice;
    this.#signal = signal;
    world.organization.model.otherwise = (request) => this.#replyTo(request);
  }

  async chat(): Promise<boolean> {
    await this.#send(this.#world.organization.general.id, `Hello, ${randomUUID()}.`);
    return true;
  }

  async read(machine: string): Promise<boolean> {
    return hasSucceeded(await this.#exec({ machine, command: 'uname' }));
  }

  /** Asks for a change, and tries to run it too early and too often. */
  async change(): Promise<boolean> {
    const plan = { machine: this.#anyMachine(), command: this.#commandOf(newJob()) };
    await this.#exec(plan, 'approval.required');
    const card = await this.#postCard(plan);
    if (!(await this.#decide(card))) return true;
    const token = await this.#tokenOf(card);
    const attempts = [1, 2].map(() => this.#exec({ ...plan, token }, 'approval.used'));
    return (await Promise.all(attempts)).some(hasSucceeded);
  }

  guardedChange(): Promise<boolean> {
    const job = newJob();
    const path = join(this.#world.jobFolder, `${job}.trail`);
    writeFileSync(path, '');
    const works = { command: !this.#oneIn(4), check: this.#oneIn(2), rollback: !this.#oneIn(4) };
    return this.#runGuarded(guardedChange(this.#commandOf(job), path, works));
  }

  /** Some files have a hard link, and so are written in place. Some have changed since they were read. */
  edit(): Promise<boolean> {
    const path = join(this.#world.jobFolder, `${newJob()}.conf`);
    writeFileSync(path, this.#oneIn(5) ? DRIFTED_CONTENT : OLD_CONTENT);
    if (this.#oneIn(2)) linkSync(path, `${path}.link`);
    return this.#runGuarded(guardedEdit(path, this.#oneIn(2)));
  }

  /** Two lanes do this, so plans also meet in a machine's queue. */
  async plan(): Promise<boolean> {
    const job = newJob();
    const path = join(this.#world.jobFolder, planFileOf(job));
    writeFileSync(path, '');
    const plan = trailedPlan(this.#commandOf(job), path, this.#dice.pick([...PLAN_FAILURES]));
    await this.#followRollout(await this.#postCard({ machine: this.#anyMachine(), plan }));
    return true;
  }

  async rollOut(): Promise<boolean> {
    await this.#followRollout(await this.#postCard({ selector: '*', command: this.#commandOf(newJob()) }));
    return true;
  }

  /** A rollout fails on its second machine, and Retry is then pressed twice at once. */
  async retry(): Promise<boolean> {
    const job = newJob();
    const mark = join(this.#world.jobFolder, job);
    const command = `mkdir ${mark}.first || ! mkdir ${mark}.second || exit 3; ${this.#commandOf(job)}`;
    const halted = await this.#followRollout(await this.#postCard({ selector: '*', command }));
    if (halted?.state !== 'FLEET_RUN_STATE_HALTED') return true;

    this.witnessed.retriedJobs.add(job);
    const { retryRollout } = this.#gateway.client(ExecServiceDefinition);
    const requests = [1, 2].map(() => ({ requestId: randomUUID(), fleetRunId: halted.id }));
    const answers = await Promise.all(requests.map((request) => this.#persist(() => retryRollout(request))));
    // If the presses made two cards, both are decided, for the checker to see what follows.
    const cards = new Map(answers.map(({ approval }) => [approval!.id, approval!]));
    for (const card of cards.values()) await this.#followRollout(card);
    return true;
  }

  /** Follows the task through the first subscriber, and decides its card. */
  async askWorker(channelId: string, newThread = false): Promise<boolean> {
    const [feed = []] = this.witnessed.received;
    let position = feed.length;
    const { taskId } = await this.#send(channelId, `Do ${newJob()} on ${this.#anyMachine()}.`, newThread);
    for (;;) {
      this.#signal.throwIfAborted();
      const entry = feed[position];
      if (entry) position++;
      else await pause(20);
      if (entry?.taskId !== taskId) continue;
      if (entry.approval?.state === 'APPROVAL_STATE_PENDING') await this.#decide(entry.approval);
      if (entry.task && hasEnded(entry.task)) return entry.task.state === 'TASK_STATE_DONE';
    }
  }

  /** Runs until the signal aborts. */
  async subscribe(): Promise<void> {
    const { organization, workers, mesh, balancer } = this.#world;
    const { subscribe } = mesh.connect(organization.owner.token, balancer.address).client(ChannelServiceDefinition);
    const cursors = Object.fromEntries(
      [organization.general, ...workers.map((one) => one.channel)].map(({ id }) => [id, 0]),
    );
    const seen: Message[] = [];
    this.witnessed.received.push(seen);
    await this.#persist(async () => {
      for await (const { message } of subscribe({ cursors }, { signal: this.#signal })) {
        if (!message) continue;
        seen.push(message);
        cursors[message.channelId] = message.sequence;
      }
      throw new Error('A subscription ended with no error.');
    });
  }

  /** The model's part, worked out from the request alone, so that any copy of a worker gets the same answer. */
  #replyTo({ messages, toolResults }: RecordedRequest): ScriptedReply {
    const order = messages.findLast(({ role }) => role === 'user')?.content ?? '';
    const [job = '', machine = ''] = [jobIn(order), /machine-\d+/.exec(order)?.[0]];
    const note = `${job} is dealt with.`;
    if (toolResults[2] === 'Noted.') this.witnessed.notes.add(note);
    const steps = [
      runCommand(machine, 'uname'),
      runCommand(machine, this.#commandOf(job)),
      callTool('remember', { note }),
    ];
    return steps[toolResults.length] ?? { text: 'Done.' };
  }

  /** The pause gives faults time to land while it runs. */
  #commandOf(job: string): string {
    return `echo ${job} >> ${this.#world.ledgerPath}; sleep 0.2`;
  }

  #oneIn(count: number): boolean {
    return this.#dice.between(1, count) === 1;
  }

  /** Any verdict of a change that ran counts as going through. The checker says whether it is the right one. */
  async #runGuarded({ command, guard }: GuardedPlan): Promise<boolean> {
    const machine = this.#anyMachine();
    const card = await this.#postCard({ machine, command, guard });
    if (!(await this.#decide(card))) return true;
    return (await this.#exec({ machine, command, token: await this.#tokenOf(card) }))?.outcome !== undefined;
  }

  /** Decides the card. If it is approved, gives the rollout as it ended. */
  async #followRollout(card: Approval): Promise<FleetRun | undefined> {
    if (!(await this.#decide(card))) return undefined;
    return this.#persist(async () => {
      const { watchRollout } = this.#gateway.client(ExecServiceDefinition);
      let last: FleetRun | undefined;
      for await (const { fleetRun } of watchRollout({ approvalId: card.id }, { signal: this.#signal })) last = fleetRun;
      return last;
    });
  }

  async #tokenOf(card: Approval): Promise<string> {
    const { getToken } = this.#gateway.client(ApprovalServiceDefinition);
    return (await this.#persist(() => getToken({ approvalId: card.id }))).token;
  }

  #anyMachine(): string {
    return this.#dice.pick(this.#world.machines).name;
  }

  #persist<Result>(call: () => Promise<Result>): Promise<Result> {
    return retryTransient(call, this.#signal);
  }

  async #send(channel: string, text: string, newThread = false): Promise<Message> {
    const request = { requestId: randomUUID(), channel, text, newThread };
    const { message } = await this.#persist(() => this.#gateway.client(ChannelServiceDefinition).sendMessage(request));
    this.witnessed.sent.push(message!);
    return message!;
  }

  async #postCard(plan: {
    command?: string;
    machine?: string;
    selector?: string;
    guard?: Guard;
    plan?: Plan;
  }): Promise<Approval> {
    const request = {
      ...plan,
      requestId: randomUUID(),
      reason: 'Chaos.',
      channelId: this.#world.organization.general.id,
    };
    return (await this.#persist(() => this.#gateway.client(ExecServiceDefinition).requestApproval(request))).approval!;
  }

  async #decide({ id, command }: Approval): Promise<boolean> {
    const approve = !this.#oneIn(5);
    if (approve) this.witnessed.approvedJobs.add(jobIn(command) ?? '');
    const { decideApproval } = this.#gateway.client(ApprovalServiceDefinition);
    await this.#persist(() => decideApproval({ approvalId: id, approve })).catch((error: unknown) => {
      // The first try landed, and its answer was lost.
      if (!hasCode(error, 'approval.already_decided')) throw error;
    });
    return approve;
  }

  async #exec(fields: Partial<ExecRequest>, expectedRefusal = ''): Promise<Execution | undefined> {
    const request = { ...fields, requestId: randomUUID() };
    const options = { signal: this.#signal, timeoutMs: Infinity };
    try {
      const { execution } = await this.#persist(() =>
        this.#gateway.client(ExecServiceDefinition).exec(request, options),
      );
      return execution;
    } catch (error) {
      if (error instanceof NyxError && error.code === expectedRefusal) return undefined;
      throw error;
    }
  }
}

function hasSucceeded(execution: Execution | undefined): boolean {
  return execution?.verdict === 'VERDICT_SUCCEEDED';
}

function newJob(): string {
  return `job-${randomBytes(6).toString('hex')}`;
}
