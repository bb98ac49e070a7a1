import { problemFields } from '@nythronix/kit/common/phrase';
import type { Database } from '@nythronix/kit/service/store/database';
import { digestOf } from '@nythronix/kit/client/ids';
import { type Page, type PageRequest, readPage } from '@nythronix/kit/service/paging';
import type { Principal } from '@nythronix/kit/service/principal';
import {
  Alert,
  type AlertHook,
  type CreateAlertHookRequest,
  type CreateAlertHookResponse,
  type ListAlertsRequest,
} from '@nythronix/proto/chat';
import type { Settings } from '../../../settings.ts';
import { type AlertHookRow, alertHookRows, deleteAlertsOf, listAlerts } from '../../../store/integrations/alerts.ts';
import { releaseThreadsOf } from '../../../store/threads/threads.ts';
import type { IntegrationRow } from '../../../store/integrations/integrationRows.ts';
import { derivedSecret, IntegrationCatalog, type WithChannel } from '../integrationCatalog.ts';

export const alertHookCatalog = new IntegrationCatalog('alert_hook', alertHookRows, 200);

export class AlertHooks {
  private readonly database: Database;
  private readonly settings: Settings;

  constructor(database: Database, settings: Settings) {
    this.database = database;
    this.settings = settings;
  }

  create(caller: Principal, request: CreateAlertHookRequest): Promise<CreateAlertHookResponse> {
    const secretOf = (row: IntegrationRow): string =>
      `nyxhook_${derivedSecret(this.settings.NYX_MESH_SECRET, row, request.requestId, this.database.clock).toString('hex', 0, 20)}`;
    return this.database.transaction(async (transaction) => {
      let row = await alertHookCatalog.madeBy(transaction, caller, request);
      if (!row) {
        const draft = await alertHookCatalog.draftInChannel(transaction, caller, request);
        const unused = {
          lastReceiveTime: null,
          windowTime: new Date(0),
          windowTasks: 0,
          windowAlerts: 0,
          lastTaskId: '',
        };
        row = { ...draft, ...unused, secretHash: digestOf(secretOf(draft)) };
        await alertHookRows.insert(transaction, row);
        alertHookCatalog.audit(transaction, caller, 'created', row);
      }
      return { alertHook: this.describe(await alertHookCatalog.withChannel(transaction, row)), secret: secretOf(row) };
    });
  }

  async list(organizationId: string, request: PageRequest): Promise<Page<AlertHook>> {
    const page = await alertHookCatalog.list(this.database, organizationId, request);
    return { ...page, items: page.items.map((row) => this.describe(row)) };
  }

  async delete(caller: Principal, reference: string): Promise<void> {
    await this.database.transaction(async (transaction) => {
      const { id } = await alertHookCatalog.remove(transaction, caller, reference);
      await deleteAlertsOf(transaction, id);
      await releaseThreadsOf(transaction, id);
    });
  }

  async listAlerts(organizationId: string, request: ListAlertsRequest): Promise<Page<Alert>> {
    const { database } = this;
    const { id: hookId } = await alertHookCatalog.get(database, organizationId, request.alertHook);
    const wanted = request.includeResolved ? { hookId } : { hookId, state: 'firing' as const };
    return readPage<Alert>(request, {
      async read(cursor, take) {
        const rows = await listAlerts(database, wanted, cursor, take);
        return rows.map(({ alert, repeatCount }) => ({ ...alert, repeatCount }));
      },
      cursorOf: ({ id }) => id,
      bytesOf: (alert) => Alert.encode(alert).finish().length,
    });
  }

  private describe({
    id,
    name,
    channelId,
    channelName,
    lastReceiveTime,
    problem,
  }: WithChannel<AlertHookRow>): AlertHook {
    const url = `${this.settings.NYX_PUBLIC_URL}/hooks/alerts/${id}`;
    return {
      id,
      name,
      channelId,
      channelName,
      url,
      lastReceiveTime: lastReceiveTime ?? undefined,
      ...problemFields(problem),
    };
  }
}
