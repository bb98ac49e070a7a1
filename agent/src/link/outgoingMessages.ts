import type { ConnectRequest, Hello } from '@nythronix/proto/exec';
import type { Executions } from '../executions/executions.ts';

/**
 * What the agent says on one stream. Each message is made only when the stream can take it,
 * so a slow link builds no queue and never holds a command up.
 */
export async function* outgoingMessages(
  hello: Hello,
  executions: Executions,
  heartbeatMs: number,
  signal: AbortSignal,
): AsyncGenerator<ConnectRequest> {
  let wake = (): void => undefined;
  let isHeartbeatDue = false;
  const heartbeats = setInterval(() => {
    isHeartbeatDue = true;
    wake();
  }, heartbeatMs);
  signal.addEventListener('abort', () => {
    clearInterval(heartbeats);
    wake();
  });
  executions.reportTo(() => wake());

  yield { hello };
  while (!signal.aborted) {
    const message = executions.nextReport() ?? (isHeartbeatDue ? { heartbeat: {} } : undefined);
    if (message?.heartbeat) isHeartbeatDue = false;
    if (message) yield message;
    else await new Promise<void>((resolve) => (wake = resolve));
  }
}
