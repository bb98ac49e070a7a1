import type { Database } from '@nythronix/kit/service/store/database';
import type { Wakeups } from '@nythronix/kit/service/wakeups';
import type { Channels } from './channels/channels.ts';
import type { Integrations } from './integrations/integrations.ts';
import type { Messages } from './log/messages.ts';
import type { Records } from './log/records.ts';
import type { Subscriptions } from './log/subscriptions.ts';
import type { Leases } from './tasks/leases.ts';
import type { TaskWork } from './tasks/taskWork.ts';
import type { Presets } from './workers/presets.ts';
import type { Supervision } from './workers/supervision.ts';
import type { TokenLedger } from './workers/tokenLedger.ts';
import type { Workers } from './workers/workers.ts';

/** What the handlers call. */
export interface Domain {
  database: Database;
  wakeups: Wakeups;
  channels: Channels;
  messages: Messages;
  records: Records;
  subscriptions: Subscriptions;
  leases: Leases;
  taskWork: TaskWork;
  workers: Workers;
  presets: Presets;
  supervision: Supervision;
  tokenLedger: TokenLedger;
  integrations: Integrations;
}
