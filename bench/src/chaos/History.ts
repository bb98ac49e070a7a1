import type { Approval } from '@nythronix/proto/approval';
import type { Event, VerifyChainResponse } from '@nythronix/proto/audit';
import type { Message, Task } from '@nythronix/proto/chat';
import type { Execution } from '@nythronix/proto/exec';

/** What clients were told while the run went on. */
export interface Witnessed {
  /** The jobs whose cards an operator tried to approve. */
  approvedJobs: Set<string>;
  /** The jobs whose halted rollouts an operator tried again. */
  retriedJobs: Set<string>;
  /** Messages that the server acknowledged. */
  sent: Message[];
  /** Notes that the model was told were saved. */
  notes: Set<string>;
  /** For each subscriber, what it received, in that order. */
  received: Message[][];
  /** Refusals that no fault explains. */
  surprises: string[];
}

/** What the product and the machines hold afterwards. */
export interface Stored {
  /** A job's id for each time that its command ran. */
  ledger: string[];
  /** The trails of guarded changes, and the edited files, by name. */
  files: Map<string, string>;
  approvals: Approval[];
  executions: Execution[];
  events: Event[];
  chain: VerifyChainResponse;
  /** Each channel's log, by its id. */
  logs: Map<string, Message[]>;
  notes: string[];
}

const JOB_ID = /job-[\da-f]{12}/;

export function jobIn(text: string | null | undefined): string | undefined {
  return JOB_ID.exec(text ?? '')?.[0];
}

export function hasEnded({ state }: Task | Execution): boolean {
  return !/_(QUEUED|PENDING|RUNNING)$/.test(state);
}
