import type { TokenUse } from '@nythronix/proto/chat';
import type { CompletionUsage } from 'openai/resources';
import { isJsonObject } from './isJsonObject.ts';

/** What providers add to a message or a call, and refuse a later request without. */
const REPLAYED_FIELDS = ['reasoning_content', 'reasoning', 'provider_specific_fields', 'extra_content'];
/** A model that writes more has lost its way; the reply counts as cut. Steps and messages can hold this much. */
const MAX_REPLY_BYTES = 240_000;
/** Some templates put the opening tag in the prompt. A closing tag that is quoted, or has its pair, ends no thought. */
const THOUGHTS = /^\s*<think>.*?(<\/think>|$)|^(?:(?!<think>).)*?(?<![`'"])<\/think>/s;

type Fields = Record<string, unknown>;

export interface ReplyCall {
  id: string;
  name: string;
  arguments: string;
  fields: Fields;
}

export interface Reply {
  text: string;
  calls: ReplyCall[];
  fields: Fields;
  isCut: boolean;
  /** The provider's content filter ended it. */
  isFiltered: boolean;
}

interface CallFragment extends Fields {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
}

interface ThinkingBlock {
  type: string;
  thinking?: string;
  signature?: string;
}

type Content = string | { text?: string; refusal?: string }[];

interface Fragment extends Fields {
  content?: Content | null;
  refusal?: string | null;
  tool_calls?: CallFragment[] | null;
  thinking_blocks?: ThinkingBlock[] | null;
}

/** A streamed chunk or a whole completion. Servers leave out almost anything. */
export interface Chunk {
  choices?: { delta?: Fragment; message?: Fragment; finish_reason?: string | null }[];
  usage?: CompletionUsage | null;
}

/** Joins chunks into one reply. A whole completion is a stream of one chunk. */
export class ReplyAssembler {
  isFinished = false;
  isOverlong = false;
  private content = '';
  private bytes = 0;
  private isCut = false;
  private isFiltered = false;
  private usage?: CompletionUsage;
  private readonly fields: Fields = {};
  private readonly thinkingBlocks: ThinkingBlock[] = [];
  private readonly calls: (ReplyCall & { index?: number })[] = [];

  /** Without the thoughts that some servers leave at the start of the text. */
  get text(): string {
    return this.content.replace(THOUGHTS, '').trim();
  }

  add({ choices, usage }: Chunk): void {
    this.usage = usage ?? this.usage;
    const choice = choices?.[0];
    const fragment = choice?.delta ?? choice?.message ?? {};
    this.content += this.counted(textOf(fragment.content ?? fragment.refusal ?? ''));
    this.addFields(this.fields, fragment);
    for (const block of fragment.thinking_blocks ?? []) this.addThinking(block);
    for (const [position, call] of (fragment.tool_calls ?? []).entries()) {
      this.addCall(choice?.message ? { ...call, index: position } : call);
    }
    this.isCut ||= choice?.finish_reason === 'length' || this.isOverlong;
    this.isFiltered ||= choice?.finish_reason === 'content_filter';
    this.isFinished ||= Boolean(choice?.finish_reason ?? choice?.message) || this.isOverlong;
  }

  reply(): Reply {
    return {
      text: this.text,
      calls: this.calls.map(({ index: _, ...call }) => call),
      fields: this.thinkingBlocks.length > 0 ? { ...this.fields, thinking_blocks: this.thinkingBlocks } : this.fields,
      isCut: this.isCut,
      isFiltered: this.isFiltered,
    };
  }

  /** A server that reports no usage, or had not yet, is still held to the limits, by an estimate. */
  tokenUse(estimateTokens: (bytes: number) => number, promptBytes: number): TokenUse {
    return {
      promptTokens: this.usage?.prompt_tokens ?? estimateTokens(promptBytes),
      completionTokens: this.usage?.completion_tokens ?? estimateTokens(this.bytes),
      cachedTokens: this.usage?.prompt_tokens_details?.cached_tokens ?? 0,
    };
  }

  private addCall(fragment: CallFragment): void {
    const { index, id } = fragment;
    const { name, arguments: input } = fragment.function ?? {};
    let call = this.calls.findLast((known) => index === undefined || known.index === index);
    // Some servers give every call the same index, or none, and some repeat the name in each fragment.
    if (!call || (name && call.name && (id ? id !== call.id : input && isJsonObject(call.arguments)))) {
      call = { index, id: '', name: '', arguments: '', fields: {} };
      this.calls.push(call);
    }
    call.id ||= id ?? '';
    call.name ||= this.counted(name ?? '');
    call.arguments += this.counted(typeof input === 'string' ? input : input ? JSON.stringify(input) : '');
    this.addFields(call.fields, fragment);
  }

  /** A block streams in pieces, and its signature ends it. */
  private addThinking(piece: ThinkingBlock): void {
    const open = this.thinkingBlocks.at(-1);
    if (open?.type === 'thinking' && piece.type === 'thinking' && !open.signature) {
      open.thinking = (open.thinking ?? '') + (piece.thinking ?? '');
      open.signature = piece.signature;
    } else {
      this.thinkingBlocks.push({ ...piece });
    }
  }

  private addFields(fields: Fields, fragment: Fields): void {
    for (const name of REPLAYED_FIELDS) {
      const [known, piece] = [fields[name], fragment[name]];
      if (typeof piece === 'string') fields[name] = (typeof known === 'string' ? known : '') + this.counted(piece);
      else if (piece) fields[name] = { ...(known as object), ...piece };
    }
  }

  private counted(piece: string): string {
    this.bytes += Buffer.byteLength(piece);
    this.isOverlong = this.bytes > MAX_REPLY_BYTES;
    return piece;
  }
}

/** Parts with no text, such as thoughts and images, are left out. */
function textOf(content: Content): string {
  return typeof content === 'string' ? content : content.map(({ text, refusal }) => text ?? refusal ?? '').join('');
}
