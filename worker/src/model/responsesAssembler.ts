import type { TokenUse } from '@nythronix/proto/chat';
import type { ResponseUsage } from 'openai/resources/responses/responses';
import { failureInReply } from './modelError.ts';
import type { Assembler, Reply } from './protocol.ts';

const LAST_EVENTS = ['response.completed', 'response.incomplete', 'response.failed'];

export interface OutputItem {
  type: string;
  id?: string;
  content?: { text?: string; refusal?: string }[] | null;
  encrypted_content?: string | null;
  call_id?: string;
  name?: string;
  arguments?: string;
}

interface ResponseBody {
  status?: string;
  output?: OutputItem[] | null;
  error?: object | null;
  incomplete_details?: { reason?: string } | null;
  usage?: Partial<ResponseUsage> | null;
}

/** A streamed event, or a whole response. */
interface Event extends ResponseBody {
  type?: string;
  delta?: unknown;
  item?: OutputItem;
  response?: ResponseBody;
}

/** Deltas only feed the draft. The reply is made of finished items, which is how it must go back. */
export class ResponsesAssembler implements Assembler {
  isFinished = false;
  bytes = 0;
  tokenUse?: Partial<TokenUse>;
  private draft = '';
  private items: OutputItem[] = [];
  private incompleteReason?: string;

  get text(): string {
    const texts = this.items
      .filter(({ type }) => type === 'message')
      .map(({ content }) => (content ?? []).map(({ text, refusal }) => text ?? refusal ?? '').join(''));
    return [...texts, this.draft].join('\n\n').trim();
  }

  add(event: Event): void {
    const { type = '', delta, item } = event;
    if (type === 'error') throw failureInReply(event);
    if (typeof delta === 'string') this.bytes += Buffer.byteLength(delta);
    if (type === 'response.output_text.delta' && typeof delta === 'string') this.draft += delta;
    if (type === 'response.output_item.done' && item) {
      this.items.push(item);
      if (item.type === 'message') this.draft = '';
    }
    if (LAST_EVENTS.includes(type)) this.finish(event.response ?? {});
    else if (event.output) this.finish(event);
  }

  reply(): Reply {
    const calls = this.items.filter(({ type }) => type === 'function_call');
    const thoughts = this.items.filter(({ type }) => type === 'reasoning');
    // Reasoning that is only an id refers to stored state, and there is none.
    const isReplayable =
      thoughts.length > 0 && thoughts.every((item) => item.encrypted_content || item.content?.length);
    const withoutArguments = this.items.map(({ arguments: _, ...item }) => item);
    return {
      text: this.text,
      calls: calls.map(({ id, call_id = '', name = '', arguments: input = '' }) => ({
        id: call_id,
        name,
        arguments: input,
        fields: { item_id: id },
      })),
      fields: isReplayable ? { output_items: withoutArguments } : {},
      isCut: this.incompleteReason !== undefined && this.incompleteReason !== 'content_filter',
      isFiltered: this.incompleteReason === 'content_filter',
    };
  }

  private finish({ status, output, error, incomplete_details, usage }: ResponseBody): void {
    if (usage) {
      const { input_tokens: promptTokens, output_tokens: completionTokens, input_tokens_details } = usage;
      this.tokenUse = { promptTokens, completionTokens, cachedTokens: input_tokens_details?.cached_tokens };
    }
    if (error || status === 'failed' || status === 'cancelled') throw failureInReply(error ?? `it ended as ${status}`);
    if (output?.length) [this.items, this.draft] = [output, ''];
    if (status === 'incomplete') this.incompleteReason = incomplete_details?.reason ?? '';
    this.isFinished = true;
  }
}
