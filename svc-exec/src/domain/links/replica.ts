import type { Database } from '@nythronix/kit/service/store/database';
import { newId } from '@nythronix/kit/client/ids';
import { findOrganizationsOnReplica } from '../../store/machines.ts';
import { findSilentReplicas, insertReplica, removeReplica, renewReplica } from '../../store/replicas.ts';

export const RENEWAL_MS = 2000;
const LEASE_MS = 10_000;

/** This process's lease. One row marks all its links as live, so an idle agent costs the database no write. */
export class Replica {
  id = newId();
  private readonly database: Database;
  private renewedAtMs = performance.now();
  private steadySinceMs = performance.now();

  constructor(database: Database) {
    this.database = database;
  }

  /** How long it has reached the database without a break. Just after a break, it cannot tell who else is away. */
  get steadyForMs(): number {
    const now = performance.now();
    return now - this.renewedAtMs > LEASE_MS / 2 ? 0 : now - this.steadySinceMs;
  }

  join(): Promise<void> {
    return insertReplica(this.database, this.id);
  }

  /** Also removes replicas that have died. If this one was taken for dead, its links no longer count. */
  async renew(onTakenForDead: () => void): Promise<void> {
    const { database } = this;
    if (!(await renewReplica(database, this.id))) {
      const [formerId, id] = [this.id, newId()];
      await insertReplica(database, id);
      this.id = id;
      onTakenForDead();
      await this.remove(formerId);
    }
    if (this.steadyForMs === 0) this.steadySinceMs = performance.now();
    this.renewedAtMs = performance.now();
    if (this.steadyForMs < LEASE_MS / 2) return;
    for (const id of await findSilentReplicas(database, LEASE_MS)) await this.remove(id);
  }

  leave(): Promise<void> {
    return this.remove(this.id);
  }

  private remove(id: string): Promise<void> {
    return this.database.transaction(async (transaction) => {
      for (const organizationId of await findOrganizationsOnReplica(transaction, id))
        transaction.changed(organizationId, 'machines');
      await removeReplica(transaction, id);
    });
  }
}
