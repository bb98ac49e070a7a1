import { randomBytes, randomUUID } from 'node:crypto';
import { callTool, type RecordedRequest, runCommand, type ScriptedReply } from '@nythronix/e2e/scriptedModel';
import { hasCode, NyxError } from '@nythronix/kit/common/errors';
import type { GatewayConnection } from '@nythronix/kit/client/gatewayClient';
import { retryTransient } from '@nythronix/kit/client/retry';
import { pause } from '@nythronix/kit/client/running';
import { type Approval, ApprovalServiceDefinition } from '@nythronix/proto/approval';
import { ChannelServiceDefinition, type Message } from '@nythronix/proto/chat';
import { type ExecRequest, ExecServiceDefinition } from '@nythronix/proto/exec';
import type { Dice } from './Dice.ts';
import { hasEnded, jobIn, type Witnessed } from './History.ts';
import type { World } from './world.ts';

/** What people and workers do during the run. Each job returns whether it went through. */
export class Jobs {
  readonly witnessed: Witnessed = { approvedJobs: new Set(), sent: [], notes: new Set(), received: [], surprises: [] };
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

  read(machine: string): Promise<boolean> {
    return this.#exec({ machine, command: 'uname' });
  }

  /** Asks for a change, and tries to run it too early and too often. */
  async change(): Promise<boolean> {
    const plan = { machine: this.#anyMachine(), command: this.#commandOf(newJob()) };
    await this.#exec(plan, 'approval.required');
    const card = await this.#postCard(plan);
    if (!(await this.#decide(card))) return true;
    const { getToken } = this.#gateway.client(ApprovalServiceDefinition);
    const { token } = await this.#persist(() => getToken({ approvalId: card.id }));
    const attempts = [1, 2].map(() => this.#exec({ ...plan, token }, 'approval.used'));
    return (await Promise.all(attempts)).includes(true);
  }

  async rollOut(): Promise<boolean> {
    const card = await this.#postCard({ selector: '*', command: this.#commandOf(newJob()) });
    if (!(await this.#decide(card))) return true;
    await this.#persist(async () => {
      const { watchRollout } = this.#gateway.client(ExecServiceDefinition);
      for await (const _ of watchRollout({ approvalId: card.id }, { signal: this.#signal }));
    });
    return true;
  }

  /** Follows the task through the first subscriber, and decides its card. */
  async askWorker(channelId: string): Promise<boolean> {
    const [feed = []] = this.witnessed.received;
    let position = feed.length;
    const { taskId } = await this.#send(channelId, `Do ${newJob()} on ${this.#anyMachine()}.`);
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

  #anyMachine(): string {
    return this.#dice.pick(this.#world.machines).name;
  }

  #persist<Result>(call: () => Promise<Result>): Promise<Result> {
    return retryTransient(call, this.#signal);
  }

  async #send(channel: string, text: string): Promise<Message> {
    const request = { requestId: randomUUID(), channel, text };
    const { message } = await this.#persist(() => this.#gateway.client(ChannelServiceDefinition).sendMessage(request));
    this.witnessed.sent.push(message!);
    return message!;
  }

  async #postCard(plan: { command: string; machine?: string; selector?: string }): Promise<Approval> {
    const request = {
      ...plan,
      requestId: randomUUID(),
      reason: 'Chaos.',
      channelId: this.#world.organization.general.id,
    };
    return (await this.#persist(() => this.#gateway.client(ExecServiceDefinition).requestApproval(request))).approval!;
  }

  async #decide({ id, command }: Approval): Promise<boolean> {
    const approve = this.#dice.between(1, 5) > 1;
    if (approve) this.witnessed.approvedJobs.add(jobIn(command) ?? '');
    const { decideApproval } = this.#gateway.client(ApprovalServiceDefinition);
    await this.#persist(() => decideApproval({ approvalId: id, approve })).catch((error: unknown) => {
      // The first try landed, and its answer was lost.
      if (!hasCode(error, 'approval.already_decided')) throw error;
    });
    return approve;
  }

  async #exec(fields: Partial<ExecRequest>, expectedRefusal = ''): Promise<boolean> {
    const request = { ...fields, requestId: randomUUID() };
    const options = { signal: this.#signal, timeoutMs: Infinity };
    try {
      const { execution } = await this.#persist(() =>
        this.#gateway.client(ExecServiceDefinition).exec(request, options),
      );
      return execution?.outcome?.exitCode === 0;
    } catch (error) {
      if (error instanceof NyxError && error.code === expectedRefusal) return false;
      throw error;
    }
  }
}

function newJob(): string {
  return `job-${randomBytes(6).toString('hex')}`;
}
