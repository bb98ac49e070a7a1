import { methodContracts } from '@nythronix/proto/contracts';
import type { Logger } from '../client/log.ts';
import { ALL_COLLECTIONS, type Collection, COLLECTIONS } from '../common/collections.ts';
import { hasCode } from '../common/errors.ts';
import { authorize } from './authorize.ts';
import type { Principal } from './principal.ts';
import type { Wakeups } from './wakeups.ts';

const GATHER_MS = 100;
const RETRY_MS = 2000;

const topicOf = (organizationId: string): string => `changes:${organizationId}`;

/** Tells svc-chat, which holds the live streams, which collections changed. A burst costs one message. */
export class ChangeNotices {
  private readonly wakeups: Wakeups;
  private readonly chatChannel: string;
  private readonly log: Logger;
  private readonly due = new Map<string, Set<Collection>>();
  private timer: NodeJS.Timeout | undefined;

  constructor(wakeups: Wakeups, chatChannel: string, log: Logger) {
    this.wakeups = wakeups;
    this.chatChannel = chatChannel;
    this.log = log;
  }

  add(organizationId: string, collections: Collection[], delayMs = GATHER_MS): void {
    if (collections.length === 0) return;
    this.due.set(organizationId, new Set([...(this.due.get(organizationId) ?? []), ...collections]));
    this.timer ??= setTimeout(() => void this.flush(), delayMs).unref();
  }

  async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const due = [...this.due];
    this.due.clear();
    await Promise.all(due.map(([organizationId, collections]) => this.send(organizationId, [...collections])));
  }

  private async send(organizationId: string, collections: Collection[]): Promise<void> {
    try {
      await this.wakeups.publishOn(this.chatChannel, topicOf(organizationId), collections.join(' '));
    } catch (err) {
      this.log.debug({ err }, 'a notice of changes waits for Redis');
      this.add(organizationId, collections, RETRY_MS);
    }
  }
}

/** For svc-chat. When notices may have been missed, everything counts as changed. */
export function listenForChanges(
  wakeups: Wakeups,
  organizationId: string,
  listener: (collections: string[]) => void,
): () => void {
  return wakeups.listen(topicOf(organizationId), (payload) => listener(payload?.split(' ') ?? ALL_COLLECTIONS));
}

const accessByRpc = new Map([...methodContracts].map(([path, { access }]) => [path.split('/').at(-1), access]));

export function collectionsReadBy(principal: Principal): Collection[] {
  return ALL_COLLECTIONS.filter((name) => {
    try {
      authorize(accessByRpc.get(COLLECTIONS[name].rpc) ?? {}, principal);
      return true;
    } catch (error) {
      if (hasCode(error, 'auth.forbidden')) return false;
      throw error;
    }
  });
}
