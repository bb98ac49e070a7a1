/** Runs the work one round at a time. Calls made during a round share the next, so a burst costs two rounds. */
export function singleFlight(work: () => Promise<void>): () => Promise<void> {
  let current: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    if (next) return next;
    next = current.then(() => {
      next = undefined;
      return work();
    });
    current = next.catch(() => undefined);
    return next;
  };
}
