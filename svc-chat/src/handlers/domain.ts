import type { Database } from '@nythronix/kit/service/store/database';
import type { Wakeups } from '@nythronix/kit/service/wakeups';
import type { Channels } from '../domain/channels/channels.ts';
import type { ModelChecks } from '../domain/diagnosis/modelChecks.ts';
import type { StoreChecks } from '../domain/diagnosis/storeChecks.ts';
import type { Integrations } from '../domain/integrations/integrations.ts';
import type { Messages } from '../domain/channels/messages.ts';
import type { Records } from '../domain/channels/records.ts';
import type { Subscriptions } from '../domain/log/subscriptions.ts';
import type { Leases } from '../domain/tasks/leases.ts';
import type { TaskWork } from '../domain/tasks/taskWork.ts';
import type { Threads } from '../domain/threads/threads.ts';
import type { Presets } from '../domain/workers/presets.ts';
import type { Supervision } from '../domain/workers/supervision.ts';
import type { TokenLedger } from '../domain/workers/tokenLedger.ts';
import type { Workers } from '../domain/workers/workers.ts';

/** What the handlers call. */
export interface Domain {
  database: Database;
  wakeups: Wakeups;
  channels: Channels;
  messages: Messages;
  records: Records;
  threads: Threads;
  subscriptions: Subscriptions;
  leases: Leases;
  taskWork: TaskWork;
  workers: Workers;
  presets: Presets;
  supervision: Supervision;
  tokenLedger: TokenLedger;
  modelChecks: ModelChecks;
  storeChecks: StoreChecks;
  integrations: Integrations;
}
