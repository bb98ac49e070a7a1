import { exhausted } from '@nythronix/kit/common/errors';
import type { ConnectResponse, Hello } from '@nythronix/proto/exec';
import type { StoredExecution } from '../../store/executions.ts';
import type { StoredMachine } from '../../store/machines.ts';
import type { LiveRelay } from './liveRelay.ts';

const MAX_UNSENT_MESSAGES = 2048;

/** What a link remembers of an execution that its agent has been told of. */
export interface Delivered {
  /** As it was when the agent was told. */
  execution: StoredExecution;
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
  heardAtMs: number;
  heartbeatAtMs: number;
  private readonly unsent: ConnectResponse[] = [];
  private closure?: Error;
  private wake?: () => void;

  constructor(machine: StoredMachine, hello: Hello, now: Date) {
    this.heardAtMs = this.heartbeatAtMs = now.getTime();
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
      this.close(exhausted('service.link_stalled'));
    }
    this.wake?.();
  }

  close(reason: Error): void {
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
