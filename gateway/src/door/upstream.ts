import { lookup } from 'node:dns/promises';
import type { ClientHttp2Stream, OutgoingHttpHeaders } from 'node:http2';
import type { NetConnectOpts } from 'node:net';
import type { Logger } from '@nythronix/kit/client/log';
import { RESOLVE_INTERVAL_MS } from '@nythronix/kit/service/polledDns';
import { UpstreamConnection } from './upstreamConnection.ts';

const AVOID_FAILED_MS = 3000;

class Replica {
  failedAtMs = -Infinity;
  private readonly target: NetConnectOpts;
  private readonly connections = new Set<UpstreamConnection>();

  constructor(target: NetConnectOpts) {
    this.target = target;
  }

  connection(): UpstreamConnection {
    for (const connection of this.connections) if (connection.hasRoom) return connection;
    const opened: UpstreamConnection = new UpstreamConnection(this.target, () => this.connections.delete(opened));
    this.connections.add(opened);
    return opened;
  }

  close(): void {
    for (const connection of this.connections) connection.close();
  }
}

/** A service, as plain HTTP/2. Calls take turns among the addresses that its name has. */
export class Upstream {
  private readonly address: string;
  private replicas = new Map<string, Replica>();
  private resolving: Promise<void> | undefined;
  private readonly timer: NodeJS.Timeout;
  private turn = 0;

  /** As gRPC writes it: host:port, unix:/path, or ipv4:address:port,address:port. */
  constructor(address: string, log: Logger) {
    this.address = address;
    // Also while no call comes, or the first one after an upgrade would know only replicas that are gone.
    this.timer = setInterval(() => {
      this.resolve().catch((err: unknown) => log.debug({ err, address }, 'look-up failed; the known addresses stay'));
    }, RESOLVE_INTERVAL_MS).unref();
  }

  /** Nothing has been sent to a replica that did not accept, so the next one is tried. */
  async request(headers: OutgoingHttpHeaders): Promise<ClientHttp2Stream> {
    let failure: unknown;
    for (const replica of await this.inTurn()) {
      try {
        return await replica.connection().request(headers);
      } catch (error) {
        replica.failedAtMs = performance.now();
        failure = error;
      }
    }
    throw failure;
  }

  close(): void {
    clearInterval(this.timer);
    for (const replica of this.replicas.values()) replica.close();
  }

  private async inTurn(): Promise<Replica[]> {
    if (this.replicas.size === 0) await this.resolve();
    const all = [...this.replicas.values()];
    const first = this.turn++ % all.length;
    const hasFailed = ({ failedAtMs }: Replica): number => Number(performance.now() - failedAtMs < AVOID_FAILED_MS);
    return [...all.slice(first), ...all.slice(0, first)].sort((one, other) => hasFailed(one) - hasFailed(other));
  }

  private resolve(): Promise<void> {
    this.resolving ??= targetsOf(this.address)
      .then((targets) => {
        const named = targets.map((target) => [JSON.stringify(target), target] as const);
        this.replicas = new Map(named.map(([key, target]) => [key, this.replicas.get(key) ?? new Replica(target)]));
      })
      .finally(() => (this.resolving = undefined));
    return this.resolving;
  }
}

async function targetsOf(address: string): Promise<NetConnectOpts[]> {
  if (address.startsWith('unix:')) return [{ path: address.replace(/^unix:(\/\/)?/, '') }];
  const targets = address
    .replace(/^(dns|ipv4|ipv6):\/*/, '')
    .split(',')
    .map(async (hostAndPort) => {
      const { hostname, port } = new URL(`grpc://${hostAndPort}`);
      const found = await lookup(hostname.replace(/^\[|\]$/g, ''), { all: true });
      return found.map(({ address: host }) => ({ host, port: Number(port) }));
    });
  return (await Promise.all(targets)).flat().sort((one, other) => one.host.localeCompare(other.host));
}
