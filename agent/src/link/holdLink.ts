import { PLAN_CAPABILITY } from '@nythronix/kit/common/plans';
import { randomUUID } from 'node:crypto';
import { isTransient, messageOf, NyxError, unavailable } from '@nythronix/kit/common/errors';
import type { GatewayConnection } from '@nythronix/kit/client/gatewayClient';
import type { Logger } from '@nythronix/kit/client/log';
import { backoffMs } from '@nythronix/kit/client/retry';
import { pause, type Running } from '@nythronix/kit/client/running';
import { AgentServiceDefinition, type ConnectResponse, type Hello, type MachineFacts } from '@nythronix/proto/exec';
import type { Executions } from '../executions/executions.ts';
import type { LinkStatus } from './linkStatus.ts';
import { outgoingMessages } from './outgoingMessages.ts';

const TIMING = { heartbeatMs: 10_000, silenceMs: 25_000 };
/** A link that broke sooner than this counts as one more failed attempt. */
const STABLE_LINK_MS = 3000;

export interface LinkOptions {
  connect(): GatewayConnection;
  facts: MachineFacts;
  executions: Executions;
  status: LinkStatus;
  log: Logger;
  timing?: typeof TIMING;
}

/** Keeps one stream to the control plane open, and dials again whenever it breaks. */
export function holdLink(options: LinkOptions): Running {
  const { facts, executions, status, log } = options;
  const instanceId = randomUUID();
  const stopping = new AbortController();

  async function redial(): Promise<void> {
    for (let attempt = 0; ; attempt++) {
      const dialledAt = performance.now();
      const hello = {
        facts,
        instanceId,
        knownExecutionIds: executions.knownIds(),
        capabilities: ['guard', PLAN_CAPABILITY, 'history', ...facts.capabilities],
      };
      const failure = await converse(hello, options, stopping.signal).catch((error: unknown) => error);
      if (stopping.signal.aborted) return;

      if (performance.now() - dialledAt > STABLE_LINK_MS) attempt = 0;
      // A refusal, such as a revoked credential, will hardly be different in a moment.
      const isRefusal = failure instanceof NyxError && !isTransient(failure);
      if (isRefusal) log.error({ code: failure.code, reason: failure.message }, 'refused');
      else log.warn({ reason: messageOf(failure) }, 'not connected');
      status.notConnected(messageOf(failure));
      await pause(isRefusal ? backoffMs(attempt, 1000, 60_000) : backoffMs(attempt, 250, 5000), stopping.signal);
    }
  }

  const loop = redial();
  return {
    async stop() {
      stopping.abort();
      await loop;
    },
  };
}

/** One stream, from Hello to its end. It always ends by throwing the cause. */
async function converse(hello: Hello, options: LinkOptions, stopping: AbortSignal): Promise<never> {
  stopping.throwIfAborted();
  const { heartbeatMs, silenceMs } = options.timing ?? TIMING;
  const connection = options.connect();
  const ending = new AbortController();
  const { signal } = ending;
  stopping.addEventListener('abort', () => ending.abort(), { signal });
  const watchdog = setTimeout(
    () => ending.abort(unavailable('service.timeout', `The server was silent for ${silenceMs / 1000} s.`)),
    silenceMs,
  );
  try {
    const outgoing = outgoingMessages(hello, options.executions, heartbeatMs, signal);
    for await (const message of connection.client(AgentServiceDefinition).connect(outgoing, { signal })) {
      watchdog.refresh();
      receive(message, options);
    }
    throw unavailable('service.unavailable', 'The server closed the link.');
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    clearTimeout(watchdog);
    ending.abort();
    connection.close();
  }
}

function receive(message: ConnectResponse, { executions, status, log }: LinkOptions): void {
  if (message.welcome) {
    log.info({ machine: message.welcome.machineName }, 'connected');
    status.connected(message.welcome.machineName);
  }
  if (message.start) executions.start(message.start);
  if (message.cancelExecutionId) executions.cancel(message.cancelExecutionId);
  if (message.acknowledgedExecutionId) executions.acknowledge(message.acknowledgedExecutionId);
}
