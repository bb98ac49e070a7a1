const SILENCE_LIMIT_MS = 40_000; // The server sends a keep-alive every 15 s.
const LONGEST_RETRY_MS = 4000;

export type StreamEvent<Update> = { kind: 'connected' } | { kind: 'lost' } | { kind: 'update'; update: Update };

type Post<Update> = StreamEvent<Update> | { kind: 'claim'; rank: number } | { kind: 'release' };

export interface SharedStream {
  /** Makes this tab the one that holds the stream. */
  claim(): void;
  stop(): void;
}

/**
 * Keeps one stream for all of a browser's tabs, because HTTP/1.1 allows them six connections between them. The tab
 * that claimed it last holds it and relays its events; the others take over when it leaves or falls silent. Web Locks
 * would leave it with a frozen tab, and do not exist on a plain-HTTP address. Updates can be missed before any
 * `connected`, so listeners catch up then.
 */
export function shareStream<Update>(
  name: string,
  open: (signal: AbortSignal) => AsyncIterable<Update>,
  listener: (event: StreamEvent<Update>) => void,
): SharedStream {
  const tabs = new BroadcastChannel(name);
  let highestRank = 0;
  let holding: AbortController | undefined;
  let nextClaim: ReturnType<typeof setTimeout> | undefined;
  let failureCount = 0;

  function post(message: Post<Update>): void {
    tabs.postMessage(message);
  }

  function claimAfter(delayMs: number): void {
    clearTimeout(nextClaim);
    nextClaim = setTimeout(() => void hold(), delayMs * (1 + Math.random() / 2));
  }

  function publish(event: StreamEvent<Update>): void {
    post(event);
    listener(event);
  }

  function letGo(): void {
    holding?.abort();
    holding = undefined;
  }

  async function hold(): Promise<void> {
    letGo();
    const { signal } = (holding = new AbortController());
    highestRank = Math.max(highestRank + 1, Date.now()) + Math.random();
    post({ kind: 'claim', rank: highestRank });
    claimAfter(SILENCE_LIMIT_MS);
    try {
      let isFirst = true;
      for await (const update of open(signal)) {
        if (signal.aborted) return;
        if (isFirst) publish({ kind: 'connected' });
        isFirst = false;
        failureCount = 0;
        claimAfter(SILENCE_LIMIT_MS);
        publish({ kind: 'update', update });
      }
    } catch {
      // A stream that broke is opened again like one that ended.
    }
    if (signal.aborted) return;
    letGo();
    publish({ kind: 'lost' });
    claimAfter(Math.min(250 * 2 ** failureCount++, LONGEST_RETRY_MS));
  }

  tabs.onmessage = ({ data }: MessageEvent<Post<Update>>) => {
    if (data.kind === 'claim') {
      if (data.rank < highestRank) return;
      highestRank = data.rank;
      letGo();
      claimAfter(SILENCE_LIMIT_MS);
    } else if (holding) {
      return; // It comes from a tab that has not yet heard this one's claim.
    } else if (data.kind === 'release') {
      claimAfter(100);
    } else {
      claimAfter(data.kind === 'lost' ? 2 * LONGEST_RETRY_MS : SILENCE_LIMIT_MS);
      listener(data);
    }
  };

  void hold();
  return {
    claim() {
      if (!holding) void hold();
    },
    stop() {
      if (holding) post({ kind: 'release' });
      letGo();
      clearTimeout(nextClaim);
      tabs.close();
    },
  };
}
