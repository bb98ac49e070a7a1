import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventually } from '@nythronix/e2e/eventually';
import type { TestOperator } from '@nythronix/e2e/TestOperator';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { ApprovalServiceDefinition, type PolicyTuning, PolicyServiceDefinition } from '@nythronix/proto/approval';
import { AuditServiceDefinition, type EventFilter } from '@nythronix/proto/audit';
import { ChannelServiceDefinition, type LiveUpdate, type Message } from '@nythronix/proto/chat';
import {
  type ExecRequest,
  ExecServiceDefinition,
  type Execution,
  type FleetRun,
  MachineServiceDefinition,
  type RequestApprovalRequest,
} from '@nythronix/proto/exec';

export const UNTIL_IT_ENDS = { timeoutMs: Infinity };

export const stdoutOf = (execution?: Execution) => Buffer.from(execution?.outcome?.stdout ?? []).toString();
export const linesIn = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : []);
/** Shell that waits until the test makes a file. */
export const waitFor = (path: string) => `until [ -e ${path} ]; do sleep 0.05; done`;

/** One operator's calls, through the gateway. */
export class Desk {
  readonly operator: TestOperator;
  readonly channelId: string;

  constructor(organization: TestOrganization, operator = organization.owner) {
    this.operator = operator;
    this.channelId = organization.general.id;
  }

  get service() {
    return this.operator.client(ExecServiceDefinition);
  }

  get approvals() {
    return this.operator.client(ApprovalServiceDefinition);
  }

  async exec(machine: string, command: string, more: Partial<ExecRequest> = {}) {
    return (await this.service.exec({ requestId: randomUUID(), machine, command, ...more }, UNTIL_IT_ENDS)).execution!;
  }

  async read(selector: string, command: string, requestId: string = randomUUID()) {
    return (await this.service.execFleet({ requestId, selector, command }, UNTIL_IT_ENDS)).fleetRun!;
  }

  async card(plan: Partial<RequestApprovalRequest>) {
    const request = { requestId: randomUUID(), reason: 'A test.', channelId: this.channelId, ...plan };
    return (await this.service.requestApproval(request)).approval!;
  }

  async approve({ id }: { id: string }) {
    await this.approvals.decideApproval({ approvalId: id, approve: true });
  }

  async tokenOf({ id }: { id: string }) {
    return (await this.approvals.getToken({ approvalId: id })).token;
  }

  /** Asks, approves and fetches the token. */
  async token(machine: string, command: string, more: Partial<RequestApprovalRequest> = {}) {
    const card = await this.card({ machine, command, ...more });
    await this.approve(card);
    return this.tokenOf(card);
  }

  async change(machine: string, command: string, more: Partial<RequestApprovalRequest> = {}) {
    return this.exec(machine, command, { token: await this.token(machine, command, more) });
  }

  /** Starts an approved command, and hangs up on it. */
  async begin(machine: string, command: string, more: Partial<RequestApprovalRequest> = {}) {
    const exec = { requestId: randomUUID(), machine, command, token: await this.token(machine, command, more) };
    for await (const { execution } of this.service.execStream({ exec })) return { id: execution!.id, exec };
    throw new Error('The stream ended with no execution.');
  }

  async get({ id }: { id: string }) {
    return (await this.service.getExecution({ executionId: id })).execution!;
  }

  reaches(execution: { id: string }, state: 'FINISHED' | 'UNKNOWN' | 'REFUSED') {
    return eventually(async () => {
      const present = await this.get(execution);
      return present.state === `EXECUTION_STATE_${state}` && present;
    });
  }

  /** Approves a fleet's card, and returns the rollout as it ended. */
  async rollOut(card: { id: string }) {
    await this.approve(card);
    return this.rolloutOf(card);
  }

  async rolloutOf({ id }: { id: string }, isEnough = (_: FleetRun) => false) {
    let last: FleetRun | undefined;
    for await (const { fleetRun } of this.service.watchRollout({ approvalId: id }))
      if (isEnough((last = fleetRun!))) break;
    return last!;
  }

  async machine(name: string) {
    const client = this.operator.client(MachineServiceDefinition);
    const { machines } = await client.listMachines({ pageSize: 500, includeRevoked: true });
    return machines.find((machine) => machine.name === name)!;
  }

  async seesOnline(name: string, online = true) {
    await eventually(async () => (await this.machine(name)).online === online);
  }

  async tune(tuning: Partial<PolicyTuning>) {
    const policy = this.operator.client(PolicyServiceDefinition);
    await policy.updatePolicy({ tuning, revision: (await policy.getPolicy({})).revision });
  }

  /** Oldest first, once there are at least so many. */
  audited(filter: Partial<EventFilter>, count = 1) {
    return eventually(async () => {
      const { events } = await this.operator.client(AuditServiceDefinition).listEvents({ filter, pageSize: 500 });
      return events.length >= count && events.reverse();
    });
  }

  async say(text: string) {
    const request = { requestId: randomUUID(), channel: this.channelId, text };
    return (await this.operator.client(ChannelServiceDefinition).sendMessage(request)).message!;
  }

  async entries(afterSequence = 0) {
    const request = { channel: this.channelId, afterSequence, pageSize: 500 };
    return (await this.operator.client(ChannelServiceDefinition).listMessages(request)).messages;
  }

  /** The first entry of the channel that passes the test. */
  entry(test: (message: Message) => unknown, afterSequence = 0) {
    return eventually(async () => (await this.entries(afterSequence)).find(test) ?? false);
  }

  /** A list that grows with what is passed on to this operator. */
  async liveUpdates() {
    const updates: LiveUpdate[] = [];
    const stopping = new AbortController();
    atEndOfFile(() => stopping.abort());
    const stream = this.operator
      .client(ChannelServiceDefinition)
      .subscribe({ allChannels: true }, { signal: stopping.signal });
    await new Promise<void>((resolve, reject) => {
      void (async () => {
        for await (const { live } of stream) {
          if (live) updates.push(live);
          resolve();
        }
      })().catch(reject);
    });
    return updates;
  }
}
