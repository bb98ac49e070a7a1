import type { Clock } from '@nythronix/kit/common/clock';
import { unavailable } from '@nythronix/kit/common/errors';
import type { Principal } from '@nythronix/kit/service/principal';
import type { ConnectRequest, ConnectResponse, Result } from '@nythronix/proto/exec';
import type { ExecutionWriter } from '../executions/writer.ts';
import { endOf, helloOf } from './agentReports.ts';
import type { Deliveries } from './deliveries.ts';
import type { Link } from './link.ts';
import type { Links } from './links.ts';
import { ResultOutput } from './resultOutput.ts';

const HELLO_TIMEOUT_MS = 25_000;

/** What is said on an agent's stream, from Hello to its end. */
export class AgentStreams {
  private readonly links: Links;
  private readonly deliveries: Deliveries;
  private readonly writer: ExecutionWriter;
  private readonly clock: Clock;

  constructor(links: Links, deliveries: Deliveries, writer: ExecutionWriter, clock: Clock) {
    this.links = links;
    this.deliveries = deliveries;
    this.writer = writer;
    this.clock = clock;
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
      link.heardAtMs = this.clock.now().getTime();
      if (value.output) link.delivered.get(value.output.executionId)?.relay?.pass(value.output);
      if (value.resultOutput) resultOutput.add(value.resultOutput);
      if (value.result) await this.store(link, resultOutput.complete(value.result));
    }
  }

  /** If this fails the link ends, and the agent brings the result to the next one. */
  private async store(link: Link, result: Result): Promise<void> {
    const id = result.executionId;
    const target = link.delivered.get(id)?.execution ?? { organizationId: link.organizationId, id };
    await this.writer.apply(target, { type: 'report', reporterId: link.machineId, end: endOf(result) });
    this.deliveries.release(link, id);
    link.acknowledge(result);
  }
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
