import { addMs } from '@nythronix/kit/common/clock';
import type { Database } from '@nythronix/kit/service/store/database';
import { findOutOfReach, findOverdue } from '../../store/openExecutions.ts';
import type { Timeouts } from './timeouts.ts';
import type { ExecutionWriter } from './writer.ts';

/** Sees that every execution reaches an end. A result that comes later still replaces `unknown`. */
export async function giveUpOverdue(database: Database, writer: ExecutionWriter, timeouts: Timeouts): Promise<void> {
  const now = database.clock.now();
  await Promise.all((await findOverdue(database, now)).map((key) => writer.apply(key, { type: 'tick' })));
  const away = await findOutOfReach(database, addMs(now, -Math.min(timeouts.reconnectMs, timeouts.resultMs)));
  await Promise.all(away.map(({ offlineSince, ...key }) => writer.apply(key, { type: 'tick', offlineSince })));
}
