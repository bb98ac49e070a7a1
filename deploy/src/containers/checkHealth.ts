import { createChannel, createClient } from 'nice-grpc';
import { HealthDefinition } from 'nice-grpc-server-health';

const TIMEOUT_MS = 3000;
const SERVING = 1;

/** Throws unless the gRPC server at the address says that it serves. */
export async function checkHealth(address: string): Promise<void> {
  const channel = createChannel(address, undefined, { 'grpc.enable_http_proxy': 0 });
  try {
    const health = createClient(HealthDefinition, channel);
    const { status } = await health.check({ service: '' }, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (Number(status) !== SERVING) throw new Error(`${address} is not serving.`);
  } finally {
    channel.close();
  }
}
