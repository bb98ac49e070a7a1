import { fromNow } from '@nythronix/kit/common/clock';
import type { Database } from '@nythronix/kit/service/store/database';
import { exhausted } from '@nythronix/kit/common/errors';
import { requestKeyOf } from '@nythronix/kit/client/ids';
import type { Principal } from '@nythronix/kit/service/principal';
import {
  type DailyTokenUse,
  type GetTokenUseRequest,
  type RecordTokenUseRequest,
  TokenUse,
} from '@nythronix/proto/chat';
import { addTokens, deleteReceiptsBefore, findTokenDays, insertReceipt } from '../../store/tokenUse.ts';
import { usedTokens } from '../metrics.ts';
import { currentCopy, workerCatalog } from './workerCatalog.ts';

const DAY_MS = 86_400_000;
const DEFAULT_DAYS = 30;
/** Far longer than any worker retries a call. */
const RECEIPT_LIFE_MS = 2 * DAY_MS;

/** What the workers' model calls cost, by task and by UTC day. */
export class TokenLedger {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /** Tokens are counted even if the task has been stopped since: they were spent. */
  async record(caller: Principal, { requestId, taskId, tokenUse }: RecordTokenUseRequest): Promise<void> {
    const requestKey = requestKeyOf(caller, requestId);
    const day = { workerId: caller.id, organizationId: caller.organizationId, day: this.daysAgo(0) };
    const use = TokenUse.create(tokenUse);
    const isNew = await this.database.transaction(async (transaction) => {
      if (!(await insertReceipt(transaction, requestKey))) return false;
      await addTokens(transaction, day, taskId, use);
      transaction.changed(caller.organizationId, 'tokenUse');
      return true;
    });
    if (!isNew) return;
    usedTokens.inc({ kind: 'prompt' }, use.promptTokens);
    usedTokens.inc({ kind: 'completion' }, use.completionTokens);
  }

  async checkBudget(caller: Principal): Promise<void> {
    const { database } = this;
    const { id, name, dailyTokenCap } = await currentCopy(database, caller);
    if (dailyTokenCap === 0) return;
    const [today] = await findTokenDays(database, id, this.daysAgo(0));
    const spent = today ? today.promptTokens + today.completionTokens : 0;
    if (spent < dailyTokenCap) return;
    throw exhausted('worker.daily_cap', { worker: name, spent, cap: dailyTokenCap });
  }

  /** The oldest day first. A day with no use is there too, as zeros. */
  async history(organizationId: string, request: GetTokenUseRequest): Promise<DailyTokenUse[]> {
    const { database } = this;
    const { id } = await workerCatalog.get(database, organizationId, request.worker);
    const length = request.days || DEFAULT_DAYS;
    const rows = await findTokenDays(database, id, this.daysAgo(length - 1));
    return Array.from({ length }, (_, index) => this.daysAgo(length - 1 - index)).map((day) => ({
      day,
      tokenUse: TokenUse.create(rows.find((row) => row.day === day)),
    }));
  }

  async forgetOldReceipts(): Promise<void> {
    await deleteReceiptsBefore(this.database, fromNow(this.database.clock, -RECEIPT_LIFE_MS));
  }

  private daysAgo(days: number): string {
    return fromNow(this.database.clock, -days * DAY_MS)
      .toISOString()
      .slice(0, 'YYYY-MM-DD'.length);
  }
}
