import { pause } from '@nythronix/kit/client/running';
import type { AnswerDelta } from '@nythronix/proto/chat';

const INTERVAL_MS = 60;

type Send = (delta: Pick<AnswerDelta, 'offset' | 'text'>) => Promise<unknown>;

/** Shows an answer as it is written: one call at a time, with whatever has come since the last. */
export class AnswerDraft {
  private shown = '';
  private written = '';
  private sending?: Promise<void>;
  private readonly closing = new AbortController();
  private readonly send: Send;

  constructor(send: Send) {
    this.send = send;
  }

  update(text: string): void {
    this.written = text;
    if (text !== this.shown) this.sending ??= this.catchUp();
  }

  /** Once it resolves, no piece can arrive after the message that replaces the draft. */
  async close(): Promise<void> {
    this.closing.abort();
    await this.sending;
  }

  private async catchUp(): Promise<void> {
    do {
      const offset = this.written.startsWith(this.shown) ? this.shown.length : 0;
      this.shown = this.written;
      // A lost piece costs nothing: the whole answer follows.
      await this.send({ offset, text: this.written.slice(offset) }).catch(() => undefined);
      await pause(INTERVAL_MS, this.closing.signal);
    } while (this.written !== this.shown && !this.closing.signal.aborted);
    this.sending = undefined;
  }
}
