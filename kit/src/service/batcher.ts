interface Entry<Item, Result> {
  item: Item;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/**
 * Works on items in batches, with no delay: a lone item starts at once, and those that come while the work is busy
 * share the next batch. The work returns one result for each item, in order. If it throws, its whole batch fails.
 */
export class Batcher<Item = void, Result = void> {
  private readonly work: (items: Item[]) => Promise<Result[] | void>;
  private readonly maxSize: number;
  private readonly concurrency: number;
  private readonly queue: Entry<Item, Result>[] = [];
  private running = 0;

  constructor(work: (items: Item[]) => Promise<Result[] | void>, { maxSize = Infinity, concurrency = 1 } = {}) {
    this.work = work;
    this.maxSize = maxSize;
    this.concurrency = concurrency;
  }

  get isIdle(): boolean {
    return this.running === 0;
  }

  /** The items that no batch has taken yet. */
  get waiting(): Item[] {
    return this.queue.map(({ item }) => item);
  }

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.queue.push({ item, resolve, reject });
      if (this.running === this.concurrency) return;
      this.running++;
      queueMicrotask(() => void this.drain());
    });
  }

  private async drain(): Promise<void> {
    while (this.queue.length > 0) {
      const batch = this.queue.splice(0, this.maxSize);
      try {
        const results = await this.work(batch.map(({ item }) => item));
        batch.forEach(({ resolve }, index) => resolve(results?.[index] as Result));
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    this.running--;
  }
}
