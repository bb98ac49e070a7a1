const MAX_AT_ONCE = 32;
/** A call that takes longer is waiting for something, such as a command, and no longer keeps the services busy. */
const LONGEST_TURN_MS = 200;

interface Line {
  running: number;
  /** A set keeps its order, and lets a caller leave from the middle. */
  waiting: Set<() => void>;
}

/** Lets a few of a group's calls into the services at a time, so that its burst waits here and not ahead of others. */
export class FairQueue {
  private readonly lines = new Map<string, Line>();

  /** Calls `start` now or later. Returns the way to give up the turn, or the place in the line. */
  take(group: string, start: () => void): () => void {
    const line = this.lines.get(group) ?? { running: 0, waiting: new Set() };
    this.lines.set(group, line);
    let timer: NodeJS.Timeout | undefined;

    const begin = (): void => {
      line.running++;
      timer = setTimeout(leave, LONGEST_TURN_MS);
      start();
    };
    const leave = (): void => {
      if (line.waiting.delete(begin) || !timer) return;
      clearTimeout(timer);
      timer = undefined;
      line.running--;
      const [next] = line.waiting;
      if (next && line.waiting.delete(next)) next();
      else if (line.running === 0) this.lines.delete(group);
    };

    if (line.running < MAX_AT_ONCE) begin();
    else line.waiting.add(begin);
    return leave;
  }
}
