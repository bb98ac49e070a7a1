import type { AnswerDelta, Message } from '@nythronix/proto/chat';
import type { LiveEvent } from '../live/liveEvents.ts';

const PAGE_SIZE = 100;
const KEPT_MESSAGES = 2000;

export type Draft = Pick<AnswerDelta, 'taskId' | 'workerName' | 'text'>;

export interface TimelineState {
  /** A stretch of the line with no gap and no repeat. Undefined until the first page has come. */
  messages?: Message[];
  /** Answers that are still being written. */
  drafts: Draft[];
  /** Whether the stretch reaches the end of the log, and so grows with it. */
  isLive: boolean;
  /** Whether the last change was at the start, which the view must absorb without moving. */
  changedAtStart: boolean;
  error?: unknown;
}

export type ListMessages = (range: {
  pageSize: number;
  beforeSequence?: number;
  afterSequence?: number;
}) => Promise<{ messages: Message[]; nextPageToken: string }>;

/** One thread of a channel or, with no thread named, its main line. */
export interface Line {
  channelId: string;
  threadId: string;
}

/** A window on one line. Its channel's sequence numbers are gapless, so it sees what it has missed and fetches it. */
export class Timeline {
  #state: TimelineState = { drafts: [], isLive: false, changedAtStart: false };
  readonly #listeners = new Set<() => void>();
  readonly line: Line;
  readonly #list: ListMessages;
  readonly #aroundSequence: number;
  #isLoadingOlder = false;
  #isLoadingNewer = false;
  #mayBeBehind = false;
  #reading = 0;
  /** The channel's last entry that the stream has brought, whatever its line. */
  #heardSequence = 0;
  /** Up to this entry of the channel, a live window lacks nothing. */
  #wholeSequence = 0;
  /** The line is known to have nothing before this entry. */
  #firstSequence = 1;

  /** Opens around a sequence number or, given zero, at the end. */
  constructor(line: Line, list: ListMessages, aroundSequence = 0) {
    this.line = line;
    this.#list = list;
    this.#aroundSequence = aroundSequence;
  }

  readonly getState = (): TimelineState => this.#state;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  handle(event: LiveEvent): void {
    if (event.kind === 'connected') {
      this.#catchUp();
      return void this.#readAgain();
    }
    if (event.kind === 'lost') return this.#set({ drafts: [] });
    const { message, live, changes } = event.update;
    if (changes?.collections.includes('history')) void this.#readAgain();
    const { channelId, threadId } = this.line;
    if (message?.channelId === channelId) this.#receive(message);
    else if (live?.channelId === channelId && live.answer?.threadId === threadId) this.#write(live.answer);
    else if (this.#state.error && !message && !live) this.#catchUp();
  }

  async loadOlder(): Promise<void> {
    const beforeSequence = this.#state.messages?.[0]?.sequence ?? 1;
    if (beforeSequence <= this.#firstSequence || this.#isLoadingOlder) return;
    this.#isLoadingOlder = true;
    try {
      const { messages: older } = await this.#list({ pageSize: PAGE_SIZE, beforeSequence });
      const { messages = [] } = this.#state;
      if (older.length === 0) this.#firstSequence = beforeSequence;
      else if (messages[0]?.sequence === beforeSequence) {
        this.#set({ messages: [...older, ...messages], changedAtStart: true, error: undefined });
      }
    } catch (error) {
      this.#set({ error });
    } finally {
      this.#isLoadingOlder = false;
    }
  }

  /** Fetches the first page or the next one. A live window goes on until it has caught up. */
  async loadNewer(): Promise<void> {
    if (this.#isLoadingNewer) return;
    this.#isLoadingNewer = true;
    try {
      do {
        this.#mayBeBehind = false;
        await this.#loadNextPage();
      } while (this.#state.isLive && this.#mayBeBehind);
    } catch (error) {
      this.#set({ error });
    } finally {
      this.#isLoadingNewer = false;
    }
  }

  /** Keeps memory bounded in a tab that stays open for weeks. The view calls it while it shows the end. */
  forgetOldest(): void {
    const { messages = [] } = this.#state;
    if (messages.length > KEPT_MESSAGES)
      this.#set({ messages: messages.slice(-KEPT_MESSAGES / 2), changedAtStart: true });
  }

  async #loadNextPage(): Promise<void> {
    const { messages } = this.#state;
    const opensAtEnd = !messages && this.#aroundSequence === 0;
    const afterSequence = messages ? this.#lastSequence() : Math.max(0, this.#aroundSequence - PAGE_SIZE / 2);
    const heardSequence = this.#heardSequence;
    const page = await this.#list({ pageSize: PAGE_SIZE, afterSequence: opensAtEnd ? undefined : afterSequence });
    const reachesEnd = opensAtEnd || !page.nextPageToken;
    this.#append(page.messages, { isLive: this.#state.isLive || reachesEnd, error: undefined });
    this.#wholeSequence = Math.max(this.#wholeSequence, this.#lastSequence(), reachesEnd ? heardSequence : 0);
    if (!reachesEnd) this.#mayBeBehind = true;
  }

  /** Masking a secret rewrites messages in place. The newest are read first, and a later reading takes over. */
  async #readAgain(): Promise<void> {
    const reading = ++this.#reading;
    const first = this.#state.messages?.[0]?.sequence ?? Infinity;
    try {
      for (let beforeSequence = this.#lastSequence() + 1; beforeSequence > first;) {
        const page = await this.#list({ pageSize: PAGE_SIZE, beforeSequence });
        if (reading !== this.#reading) return;
        const fresh = new Map(page.messages.map((message) => [message.sequence, message]));
        const messages = this.#state.messages?.map((known) => fresh.get(known.sequence) ?? known);
        this.#set({ messages, changedAtStart: false });
        beforeSequence = page.messages[0]?.sequence ?? 0;
      }
    } catch (error) {
      this.#set({ error });
    }
  }

  #catchUp(): void {
    this.#mayBeBehind = true;
    if (this.#state.isLive || !this.#state.messages) void this.loadNewer();
  }

  #receive(message: Message): void {
    const { sequence, threadId, startsThread } = message;
    this.#heardSequence = Math.max(this.#heardSequence, sequence);
    if (!this.#state.isLive || sequence > this.#wholeSequence + 1) return this.#catchUp();
    this.#wholeSequence = Math.max(this.#wholeSequence, sequence);
    if (threadId === this.line.threadId || (startsThread && !this.line.threadId)) this.#append([message]);
  }

  #append(arrived: Message[], also: Partial<TimelineState> = {}): void {
    const fresh = arrived.filter(({ sequence }) => sequence > this.#lastSequence());
    // What a worker said, or its task's end, replaces its draft.
    const finals = fresh.filter(({ author, task }) => task ?? author?.kind === 'ACTOR_KIND_WORKER');
    this.#set({
      messages: [...(this.#state.messages ?? []), ...fresh],
      drafts: this.#state.drafts.filter((draft) => !finals.some(({ taskId }) => taskId === draft.taskId)),
      changedAtStart: false,
      ...also,
    });
  }

  #write({ taskId, workerName, offset, text }: AnswerDelta): void {
    const { drafts, isLive } = this.#state;
    const index = drafts.findIndex((draft) => draft.taskId === taskId);
    const written = drafts[index]?.text ?? '';
    if (!isLive || offset > written.length) return; // Its start was missed; the whole answer follows as a message.
    const draft = { taskId, workerName, text: written.slice(0, offset) + text };
    this.#set({ drafts: index < 0 ? [...drafts, draft] : drafts.with(index, draft), changedAtStart: false });
  }

  #lastSequence(): number {
    return this.#state.messages?.at(-1)?.sequence ?? 0;
  }

  #set(change: Partial<TimelineState>): void {
    this.#state = { ...this.#state, ...change };
    for (const listener of this.#listeners) listener();
  }
}
