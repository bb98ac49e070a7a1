import { unavailable } from '@nythronix/kit/common/errors';
import type { Principal } from '@nythronix/kit/service/principal';
import type { ConnectRequest, ConnectResponse, Execution, Result } from '@nythronix/proto/exec';
import type { Endings } from '../executions/endings.ts';
import { endOf, helloOf } from './agentReports.ts';
import type { Deliveries } from './deliveries.ts';
import type { Link } from './link.ts';
import type { Links } from './links.ts';
import { ResultOutput } from './resultOutput.ts';

const HELLO_TIMEOUT_MS = 25_000;
const SMALL_OUTPUT_BYTES = 16 * 1024;

/** What is said on an agent's stream, from Hello to its end. */
export class Conversations {
  private readonly links: Links;
  private readonly deliveries: Deliveries;
  private readonly endings: Endings;

  constructor(links: Links, deliveries: Deliveries, endings: Endings) {
    this.links = links;
    this.deliveries = deliveries;
    this.endings = endings;
  }

  async *hold(
    agent: Principal,
    requests: AsyncIterable<ConnectRequest>,
    signal: AbortSignal,
  ): AsyncGenerator<ConnectResponse> {
    const incoming = requests[Symbol.asyncIterator]();
    const link = await this.links.open(agent, helloOf((await firstOf(incoming))?.hello), signal);
    try {
      signal.throwIfAborted();
      signal.addEventListener('abort', () => link.close(hungUp()));
      this.listen(link, incoming).catch((error: Error) => link.close(error));
      this.deliveries.catchUpSoon();
      for (;;) yield await link.next();
    } finally {
      this.links.forget(link);
    }
  }

  /** Nothing more is read while a result is being stored, which is what slows a flooding agent. */
  private async listen(link: Link, incoming: AsyncIterator<ConnectRequest, unknown>): Promise<void> {
    const resultOutput = new ResultOutput();
    while (!link.isClosed) {
      const { done, value } = await incoming.next();
      if (done) throw hungUp();
      link.heardAtMs = Date.now();
      if (value.output) link.delivered.get(value.output.executionId)?.relay?.pass(value.output);
      if (value.resultOutput) resultOutput.add(value.resultOutput);
      if (value.result) await this.store(link, resultOutput.complete(value.result));
    }
  }

  /** If this fails the link ends, and the agent brings the result to the next one. */
  private async store(link: Link, result: Result): Promise<void> {
    const id = result.executionId;
    const end = endOf(result);
    const started = link.delivered.get(id)?.started;
    if (!started || !(await this.endings.endAsRemembered(started, end))) {
      await this.endings.end({ organizationId: link.organizationId, id }, ({ record, instanceId }) => {
        const isAwaited = record.state === 'EXECUTION_STATE_RUNNING' && instanceId !== '';
        const isRecovered = record.state === 'EXECUTION_STATE_UNKNOWN' && !('lost' in end);
        return record.machineId === link.machineId && (isAwaited || isRecovered) ? end : undefined;
      });
    }
    this.deliveries.release(link, id);
    if (started && isFleetRead(started.record) && isSmall(result)) link.acknowledgeLater(id);
    // The caller's answer goes out first.
    else setImmediate(() => link.send({ acknowledgedExecutionId: id }));
  }
}

function isFleetRead({ fleetRunId, approvalId }: Execution): boolean {
  return fleetRunId !== '' && approvalId === '';
}

/** Until it is acknowledged, the result of a read holds up to twice its size of the agent's memory. */
function isSmall({ outcome }: Result): boolean {
  return outcome !== undefined && outcome.stdout.length + outcome.stderr.length <= SMALL_OUTPUT_BYTES;
}

function firstOf(incoming: AsyncIterator<ConnectRequest, unknown>): Promise<ConnectRequest | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), HELLO_TIMEOUT_MS);
    incoming
      .next()
      .finally(() => clearTimeout(timer))
      .then(({ done, value }) => resolve(done ? undefined : value), reject);
  });
}

function hungUp(): Error {
  return unavailable('service.unavailable', 'The link has ended.');
}
