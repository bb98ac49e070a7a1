import type { Logger } from '@nythronix/kit/client/log';
import { repeat, type Running } from '@nythronix/kit/client/running';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Database } from '@nythronix/kit/service/store/database';
import { saveLastUse } from '../store/lastUses.ts';

const SAVE_INTERVAL_MS = 5000;

/** When each session and key was last used. A call only notes it in memory, and never waits for the database. */
export class LastUses implements Running {
  private readonly database: Database;
  private readonly log: Logger;
  private readonly unsaved = new Map<string, { principal: Principal; timeMs: number }>();
  private readonly saving: Running;

  constructor(database: Database, log: Logger) {
    this.database = database;
    this.log = log;
    this.saving = repeat({ name: 'saving last uses', intervalMs: SAVE_INTERVAL_MS, log }, () => this.save());
  }

  note(principal: Principal, timeMs: number): void {
    const { kind, id, credentialId = id } = principal;
    if (kind === 'ACTOR_KIND_API_KEY' || kind === 'ACTOR_KIND_OPERATOR')
      this.unsaved.set(credentialId, { principal, timeMs });
  }

  async stop(): Promise<void> {
    await this.saving.stop();
    await this.save().catch((err: unknown) => this.log.warn({ err }, 'the last few uses were not saved'));
  }

  private async save(): Promise<void> {
    for (const [credentialId, use] of Array.from(this.unsaved)) {
      await saveLastUse(this.database, credentialId, new Date(use.timeMs));
      if (this.unsaved.get(credentialId) === use) this.unsaved.delete(credentialId);
      // Not for a session: an open review would be read again for ever, because of its own reads.
      if (use.principal.kind === 'ACTOR_KIND_API_KEY') this.database.changed(use.principal.organizationId, 'access');
    }
  }
}
