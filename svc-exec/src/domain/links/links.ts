import { unavailable } from '@nythronix/kit/common/errors';
import { Gauge } from '@nythronix/kit/client/metrics';
import type { Logger } from '@nythronix/kit/client/log';
import { Batcher } from '@nythronix/kit/service/batcher';
import type { Platform } from '@nythronix/kit/service/platform';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Hello } from '@nythronix/proto/exec';
import { findLinksOfReplica, markOffline, type StoredMachine } from '../../store/machines.ts';
import { machineRevoked } from '../machines/readiness.ts';
import { admitAll, type Arrival } from './admissions.ts';
import { Link } from './link.ts';
import type { Replica } from './replica.ts';

const HEARTBEAT_MS = 10_000;
const SILENCE_MS = 25_000;
const REPLACED_TOPIC = 'link replaced';

const linkCount = new Gauge({ name: 'nyx_exec_agents_connected', help: 'Agents whose link this replica holds.' });

type LinkHolder = Pick<StoredMachine, 'id' | 'linkNumber' | 'name' | 'revoked'>;

/** The links that this replica holds: at most one for each machine, the newest. */
export class Links {
  private readonly platform: Platform;
  private readonly replica: Replica;
  private readonly log: Logger;
  private readonly byMachine = new Map<string, Link>();
  /** Thousands may dial at once, and must leave database connections for commands and for the lease. */
  private readonly admissions = new Batcher(
    (arrivals: Arrival[]) =>
      this.platform.database.transaction((session) => admitAll(session, arrivals, this.replica.id)),
    { maxSize: 50, concurrency: 5 },
  );
  /** When a gateway stops, thousands leave at once. */
  private readonly departures = new Batcher((links: Link[]) => this.storeDepartures(links), { maxSize: 500 });

  constructor(platform: Platform, replica: Replica, log: Logger) {
    this.platform = platform;
    this.replica = replica;
    this.log = log;
    platform.wakeups.listen(REPLACED_TOPIC, (payload) => payload && this.closeOlder(JSON.parse(payload) as LinkHolder));
  }

  of(machineId: string): Link | undefined {
    const link = this.byMachine.get(machineId);
    return link?.isClosed ? undefined : link;
  }

  async open(agent: Principal, hello: Hello, signal: AbortSignal): Promise<Link> {
    const admission = await this.admissions.add({ agent, hello, signal });
    if (admission instanceof Error) throw admission;
    const { machine, wasOnline } = admission;
    const link = new Link(machine, hello, this.platform.clock.now());
    link.send({ welcome: { machineName: machine.name } });
    if (wasOnline) this.dropOlder(machine);
    else this.closeOlder(machine);
    const isNewest = (this.byMachine.get(machine.id)?.number ?? 0) < link.number;
    if (isNewest && machine.replicaId === this.replica.id) this.byMachine.set(machine.id, link);
    else link.close(replaced());
    linkCount.set(this.byMachine.size);
    return link;
  }

  /** Closes, on whichever replica, any link older than the machine's present one. */
  dropOlder({ id, linkNumber, name, revoked }: LinkHolder): void {
    this.platform.wakeups.publish(REPLACED_TOPIC, JSON.stringify({ id, linkNumber, name, revoked }));
  }

  /** The hint of `dropOlder` can be lost. An agent would then keep a link that gets no commands, and never dial again. */
  async closeReplaced(): Promise<void> {
    const links = [...this.byMachine.values()];
    if (links.length === 0) return;
    const stored = await findLinksOfReplica(this.platform.database, this.replica.id);
    const numbers = new Map(stored.map(({ id, linkNumber }) => [id, linkNumber]));
    for (const link of links) if (numbers.get(link.machineId) !== link.number) link.close(replaced());
  }

  /** For a link whose stream has ended. */
  forget(link: Link): void {
    link.close(replaced());
    if (this.byMachine.get(link.machineId) === link) this.byMachine.delete(link.machineId);
    linkCount.set(this.byMachine.size);
    this.depart(link);
  }

  closeAll(): void {
    for (const link of this.byMachine.values()) link.close(replaced());
  }

  /** One pass serves every link, in place of two timers for each. */
  keepAlive(): void {
    const now = this.platform.clock.now().getTime();
    for (const link of this.byMachine.values()) {
      if (now - link.heardAtMs > SILENCE_MS) {
        link.close(unavailable('service.timeout/agent', { secs: SILENCE_MS / 1000 }));
        // A stream that is stalled in a write would not notice.
        this.forget(link);
      } else if (now - link.heartbeatAtMs >= HEARTBEAT_MS) {
        link.heartbeatAtMs = now;
        link.send({ heartbeat: {} });
      }
    }
  }

  private depart(link: Link): void {
    this.departures.add(link).catch((err: unknown) => {
      this.log.debug({ err }, 'a departure will be stored later');
      setTimeout(() => this.depart(link), 1000).unref();
    });
  }

  private async storeDepartures(links: Link[]): Promise<void> {
    const now = this.platform.clock.now();
    const lastHeardMs = Math.max(...links.map(({ heardAtMs }) => heardAtMs));
    const wasSilent = now.getTime() - lastHeardMs > SILENCE_MS;
    const keys = links.map(({ machineId, number }) => ({ id: machineId, linkNumber: number }));
    await markOffline(this.platform.database, keys, wasSilent ? new Date(lastHeardMs) : now);
    for (const { organizationId } of links) this.platform.database.changed(organizationId, 'machines');
  }

  private closeOlder({ id, linkNumber, name, revoked }: LinkHolder): void {
    const link = this.byMachine.get(id);
    if (link && link.number < linkNumber) link.close(revoked ? machineRevoked(name) : replaced());
  }
}

function replaced(): Error {
  return unavailable('service.link_replaced');
}
