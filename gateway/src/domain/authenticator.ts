import { type NyxError, unavailable } from '@nythronix/kit/common/errors';
import type { Logger } from '@nythronix/kit/client/log';
import type { Platform } from '@nythronix/kit/service/platform';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Running } from '@nythronix/kit/client/running';
import { recentRevisions, REVISIONS_TOPIC } from '../store/credentials.ts';
import { hashOfToken } from './credentials.ts';
import { type Identified, identify } from './identify.ts';
import { invalidCredential } from './members.ts';
import { LastUses } from './lastUses.ts';

const POLL_MS = 1000;
/** With no word from MySQL for this long, nothing is taken from memory. */
const TRUSTED_FOR_MS = 3 * POLL_MS;
/** A revision is stamped before its transaction commits, so each look goes back further than the last one. */
const COMMIT_LAG_SECS = 60;
const IDLE_MS = 60_000;

const SUPERVISOR: Principal = {
  kind: 'ACTOR_KIND_SUPERVISOR',
  id: 'supervisor',
  name: 'supervisor',
  organizationId: '',
};

/** A credential in use at this gateway. */
export interface Pass {
  principal: Principal;
  /** Its open calls. Each is told when the pass is withdrawn. */
  calls: Set<{ fail(error: NyxError): void }>;
}
type KnownPass = Pass & Identified & { usedAtMs: number };

/**
 * Turns tokens into principals, from memory where it can. A revocation wakes every replica through Redis;
 * from then until MySQL has been read, and whenever Redis is away, memory is not trusted.
 */
export class Authenticator implements Running {
  private readonly platform: Platform;
  private readonly supervisorHash: string | undefined;
  private readonly passes = new Map<string, KnownPass>();
  private readonly stopping = new AbortController();
  private readonly following: Promise<void>;
  private readonly lastUses: LastUses;
  private hints = 0;
  private checked: { hints: number; atMs: number };

  constructor(platform: Platform, supervisorToken: string | undefined, log: Logger) {
    this.platform = platform;
    this.checked = { hints: 0, atMs: this.nowMs() };
    this.supervisorHash = supervisorToken && hashOfToken(supervisorToken);
    this.lastUses = new LastUses(platform.database, log);
    this.following = this.follow(log);
  }

  /** `lookUp` runs the query for a token that is not in memory, or refuses to. */
  async authenticate(token: string, lookUp: <Found>(query: () => Promise<Found>) => Promise<Found>): Promise<Pass> {
    const tokenHash = hashOfToken(token);
    if (tokenHash === this.supervisorHash) return { principal: SUPERVISOR, calls: new Set() };
    const pass = (this.isCurrent() && this.passes.get(tokenHash)) || (await lookUp(() => this.load(tokenHash)));
    pass.usedAtMs = this.nowMs();
    if (pass.expiresAt.getTime() <= pass.usedAtMs) throw invalidCredential();
    this.lastUses.note(pass.principal, pass.usedAtMs);
    return pass;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all([this.following, this.lastUses.stop()]);
  }

  private nowMs(): number {
    return this.platform.clock.now().getTime();
  }

  private isCurrent(): boolean {
    const { hints, atMs } = this.checked;
    return hints === this.hints && this.nowMs() - atMs < TRUSTED_FOR_MS && this.platform.redis.isReady;
  }

  private async load(tokenHash: string): Promise<KnownPass> {
    const hintsBefore = this.hints;
    const identified = await identify(this.platform.database, tokenHash);
    const known = this.passes.get(tokenHash);
    if (known && known.revision >= identified.revision) return known;
    this.withdraw(tokenHash, rightsChanged());
    // Something was revised during the read. It may be this credential, so memory waits for the next look.
    if (this.hints !== hintsBefore) this.hints++;
    const pass: KnownPass = { ...identified, calls: new Set(), usedAtMs: this.nowMs() };
    this.passes.set(tokenHash, pass);
    return pass;
  }

  private async follow(log: Logger): Promise<void> {
    const { wakeups } = this.platform;
    const stopCounting = wakeups.listen(REVISIONS_TOPIC, () => this.hints++);
    for await (const _ of wakeups.watch([REVISIONS_TOPIC], this.stopping.signal, POLL_MS)) {
      await this.withdrawRevised().catch((err: unknown) => log.warn({ err }, 'cannot look for revocations'));
      this.dropExpiredAndIdle();
    }
    stopCounting();
  }

  private async withdrawRevised(): Promise<void> {
    const checking = { hints: this.hints, atMs: this.nowMs() };
    const withinSecs = Math.ceil((checking.atMs - this.checked.atMs) / 1000) + COMMIT_LAG_SECS;
    const revisions = this.passes.size > 0 ? await recentRevisions(this.platform.database, withinSecs) : [];
    for (const { tokenHash, revision, revoked } of revisions) {
      const isOutdated = (this.passes.get(tokenHash)?.revision ?? revision) < revision;
      if (isOutdated) this.withdraw(tokenHash, revoked ? invalidCredential() : rightsChanged());
    }
    this.checked = checking;
  }

  private dropExpiredAndIdle(): void {
    const nowMs = this.nowMs();
    for (const [tokenHash, { expiresAt, calls, usedAtMs }] of this.passes) {
      if (expiresAt.getTime() <= nowMs) this.withdraw(tokenHash, invalidCredential());
      else if (calls.size === 0 && nowMs - usedAtMs > IDLE_MS) this.passes.delete(tokenHash);
    }
  }

  private withdraw(tokenHash: string, error: NyxError): void {
    for (const call of this.passes.get(tokenHash)?.calls ?? []) call.fail(error);
    this.passes.delete(tokenHash);
  }
}

function rightsChanged(): NyxError {
  return unavailable('service.rights_changed');
}
