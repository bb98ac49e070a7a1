import type { Logger } from '@nythronix/kit/client/log';
import { pause } from '@nythronix/kit/client/running';
import { messageOf } from '@nythronix/kit/common/errors';
import type { Platform } from '@nythronix/kit/service/platform';
import { diskErrorOf } from '@nythronix/kit/service/store/diskErrors';
import { probeWrite } from '@nythronix/kit/service/store/writeProbe';
import type { CheckFailure, CheckStoresResponse } from '@nythronix/proto/chat';

const REUSE_MS = 5000;
const TIMEOUT_MS = 10_000;

/** Finds out whether MySQL and Redis take writes. Any viewer may ask, so one probe serves all who ask together. */
export class StoreChecks {
  private readonly mysql: Probe;
  private readonly redis: Probe;

  constructor({ database, redis }: Platform, redisPrefix: string, log: Logger) {
    const key = `${redisPrefix}:chat:probe`;
    this.mysql = new Probe(() => probeWrite(database), explainMysql, log);
    this.redis = new Probe(() => redis.set(key, '', { expiration: { type: 'EX', value: 1 } }), explainRedis, log);
  }

  async check(): Promise<CheckStoresResponse> {
    const [mysqlFailure, redisFailure] = await Promise.all([this.mysql.result(), this.redis.result()]);
    return { mysqlFailure, redisFailure };
  }
}

class Probe {
  private readonly run: () => Promise<CheckFailure | undefined>;
  private latest?: Promise<CheckFailure | undefined>;

  constructor(write: () => Promise<unknown>, explain: (error: unknown) => CheckFailure, log: Logger) {
    this.run = async () => {
      try {
        await write();
        return undefined;
      } catch (err) {
        log.error({ err }, 'a store refused a trial write');
        return explain(err);
      } finally {
        setTimeout(() => (this.latest = undefined), REUSE_MS).unref();
      }
    };
  }

  /** MySQL with a binary log does not fail a write to a full disk: it waits for space. */
  async result(): Promise<CheckFailure | undefined> {
    const answered = new AbortController();
    const timeout = pause(TIMEOUT_MS, answered.signal).then(() => ({
      code: 'service.timeout',
      message: `A trial write did not end in ${TIMEOUT_MS / 1000} s. Its disk may be full, or stalled.`,
    }));
    return Promise.race([(this.latest ??= this.run()), timeout]).finally(() => answered.abort());
  }
}

// Any tenant reads these, so they leave out the server's own words, which can name its hosts and paths.
const UNEXPLAINED = { code: 'service.unavailable', message: "A trial write failed. svc-chat's log has the cause." };

function explainMysql(error: unknown): CheckFailure {
  const { code, message } = diskErrorOf(error) ?? UNEXPLAINED;
  return { code, message };
}

function explainRedis(error: unknown): CheckFailure {
  const text = messageOf(error);
  if (text.startsWith('MISCONF')) {
    return { code: 'service.disk_full', message: 'Redis cannot save: its disk is full or read-only.' };
  }
  return text.startsWith('READONLY')
    ? { code: 'service.read_only', message: 'Redis is a read-only replica.' }
    : UNEXPLAINED;
}
