import { exhausted, type NyxError } from '@nythronix/kit/common/errors';
import type { ConnectResponse, Hello } from '@nythronix/proto/exec';
import type { StoredExecution } from '../../store/executions.ts';
import type { StoredMachine } from '../../store/machines.ts';
import type { LiveRelay } from './liveRelay.ts';

const MAX_UNSENT_MESSAGES = 2048;
const MAX_HELD_ACKNOWLEDGEMENTS = 32;

/** What a link remembers of an execution that its agent has been told of. */
export interface Delivered {
  /** Set if this very link carried its Start. */
  started?: StoredExecution;
  isCancelSent: boolean;
  relay?: LiveRelay;
}

/** One agent's stream. An idle one holds no timer and next to no memory. */
export class Link {
  readonly organizationId: string;
  readonly machineId: string;
  readonly number: number;
  readonly instanceId: string;
  /** The executions that the agent had when it dialled. */
  readonly knownIds: readonly string[];
  readonly delivered = new Map<string, Delivered>();
  heardAtMs = Date.now();
  heartbeatAtMs = Date.now();
  private readonly unsent: ConnectResponse[] = [];
  private readonly heldAcknowledgements: string[] = [];
  private closure?: Error;
  private wake?: () => void;

  constructor(machine: StoredMachine, hello: Hello) {
    this.organizationId = machine.organizationId;
    this.machineId = machine.id;
    this.number = machine.linkNumber;
    this.instanceId = hello.instanceId;
    this.knownIds = hello.knownExecutionIds;
  }

  get isClosed(): boolean {
    return this.closure !== undefined;
  }

  send(message: ConnectResponse): void {
    if (this.unsent.push(message) > MAX_UNSENT_MESSAGES) {
      this.close(exhausted('service.link_stalled', 'The agent does not read what it is sent.'));
    }
    this.wake?.();
  }

  /** With the next heartbeat, or with enough others, so that it does not hold up the rest of a fleet's results. */
  acknowledgeLater(executionId: string): void {
    if (this.heldAcknowledgements.push(executionId) >= MAX_HELD_ACKNOWLEDGEMENTS) this.sendAcknowledgements();
  }

  sendHeartbeat(): void {
    this.heartbeatAtMs = Date.now();
    this.sendAcknowledgements();
    this.send({ heartbeat: {} });
  }

  private sendAcknowledgements(): void {
    for (const id of this.heldAcknowledgements.splice(0)) this.send({ acknowledgedExecutionId: id });
  }

  close(reason: NyxError | Error): void {
    this.closure ??= reason;
    this.wake?.();
  }

  /** The next message for the agent. It throws the reason once the link is closed. */
  async next(): Promise<ConnectResponse> {
    for (;;) {
      if (this.closure) throw this.closure;
      const message = this.unsent.shift();
      if (message) return message;
      await new Promise<void>((resolve) => (this.wake = resolve));
    }
  }
}
