import { randomUUID } from 'node:crypto';
import type { Logger } from '../client/log.ts';
import { connectRedis, type Redis } from './redis.ts';

/** The payload is undefined for a bare hint, and when hints may have been missed. */
export type WakeupListener = (payload: string | undefined) => void;

/** Hints between the replicas of one service. Any of them can be lost, so a watcher reads the truth from MySQL. */
export class Wakeups {
  private readonly instanceId = randomUUID();
  private readonly listeners = new Map<string, Set<WakeupListener>>();
  private readonly channel: string;
  private readonly publisher: Redis;
  private readonly subscriber: Redis;
  private readonly log: Logger;

  constructor(publisher: Redis, redisUrl: string, channel: string, log: Logger) {
    this.channel = channel;
    this.log = log;
    this.publisher = publisher;
    this.subscriber = connectRedis(redisUrl, log);
    this.subscriber.on('ready', () => {
      this.subscriber.subscribe(channel, this.receive).then(
        () => [...this.listeners.keys()].forEach((topic) => this.notify(topic, undefined)),
        (err: unknown) => log.warn({ err }, 'cannot subscribe to wake-ups'),
      );
    });
  }

  /** This replica's listeners hear it at once, with or without Redis. */
  publish(topic: string, payload?: string): void {
    this.notify(topic, payload);
    this.tellOthers(topic, payload);
  }

  /** Reaches every replica of the service that listens on that channel. It fails while Redis is away. */
  async publishOn(channel: string, topic: string, payload: string): Promise<void> {
    await this.publisher.publish(channel, JSON.stringify(['', topic, payload]));
  }

  /** False while hints from other processes cannot arrive. */
  get isConnected(): boolean {
    return this.subscriber.isReady;
  }

  /** This replica's listeners get each piece of news, which saves them a read. Other replicas get a bare hint. */
  announce(topic: string, news: string[]): void {
    for (const payload of news.length > 0 ? news : [undefined]) this.notify(topic, payload);
    this.tellOthers(topic, undefined);
  }

  /** Returns the way to stop listening. */
  listen(topic: string, listener: WakeupListener): () => void {
    const listeners = this.listeners.get(topic) ?? new Set();
    this.listeners.set(topic, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.listeners.delete(topic);
    };
  }

  /** Yields at once, after each burst of hints, and every pollMs. It ends when the signal aborts. */
  async *watch(topics: string[], signal: AbortSignal, pollMs = 2000): AsyncGenerator<void> {
    let isDue = true;
    let resume = (): void => undefined;
    const wake = (): void => {
      isDue = true;
      resume();
    };
    const stops = topics.map((topic) => this.listen(topic, wake));
    const timer = setInterval(wake, pollMs);
    signal.addEventListener('abort', wake);
    try {
      while (!signal.aborted) {
        if (isDue) {
          isDue = false;
          yield;
        } else {
          await new Promise<void>((resolve) => (resume = resolve));
        }
      }
    } finally {
      for (const stop of stops) stop();
      clearInterval(timer);
      signal.removeEventListener('abort', wake);
    }
  }

  close(): void {
    this.subscriber.destroy();
  }

  private readonly receive = (message: string): void => {
    const [sender, topic, payload] = JSON.parse(message) as [string, string, string | null];
    if (sender !== this.instanceId) this.notify(topic, payload ?? undefined);
  };

  private tellOthers(topic: string, payload: string | undefined): void {
    // Watchers on other replicas poll as well.
    this.publisher
      .publish(this.channel, JSON.stringify([this.instanceId, topic, payload]))
      .catch((err: unknown) => this.log.debug({ err, topic }, 'a wake-up was lost'));
  }

  private notify(topic: string, payload: string | undefined): void {
    for (const listener of this.listeners.get(topic) ?? []) listener(payload);
  }
}
