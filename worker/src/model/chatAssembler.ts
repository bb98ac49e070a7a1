import type { TokenUse } from '@nythronix/proto/chat';
import type { CompletionUsage } from 'openai/resources';
import { addReasoning } from './chatReasoning.ts';
import { isJsonObject } from './isJsonObject.ts';
import { failureInReply } from './modelError.ts';
import type { Assembler, Fields, Reply, ReplyCall } from './protocol.ts';

/** Some templates put the opening tag in the prompt. A closing tag that is quoted, or has its pair, ends no thought. */
const THOUGHTS = /^\s*<think>.*?(<\/think>|$)|^(?:(?!<think>).)*?(?<![`'"])<\/think>/s;

// Finish reasons, as the providers spell them. Any other is a normal end.
const CUT = /length|max_tokens|context_window/i;
const FILTERED = /content_filter|safety|refusal|recitation|prohibited|blocklist|spii/i;
const FAILED = /error|abort|insufficient_system_resource|malformed|unexpected_tool_call/i;

interface CallFragment extends Fields {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
}

type Content = string | { text?: string; refusal?: string }[];

interface Fragment extends Fields {
  content?: Content | null;
  refusal?: string | null;
  tool_calls?: CallFragment[] | null;
}

/** A streamed chunk or a whole completion. Servers leave out almost anything. */
interface Chunk {
  choices?: { delta?: Fragment; message?: Fragment; finish_reason?: string | null; error?: object | null }[];
  usage?: CompletionUsage | null;
}

export class ChatAssembler implements Assembler {
  isFinished = false;
  bytes = 0;
  tokenUse?: Partial<TokenUse>;
  private content = '';
  private finishReason = '';
  private readonly fields: Fields = {};
  private readonly calls: (ReplyCall & { index?: number })[] = [];

  /** Without the thoughts that some servers leave at the start of the text. */
  get text(): string {
    return this.content.replace(THOUGHTS, '').trim();
  }

  add({ choices, usage }: Chunk): void {
    if (usage) {
      const { prompt_tokens: promptTokens, completion_tokens: completionTokens, prompt_tokens_details } = usage;
      this.tokenUse = { promptTokens, completionTokens, cachedTokens: prompt_tokens_details?.cached_tokens };
    }
    const choice = choices?.[0];
    const reason = choice?.finish_reason ?? '';
    if (choice?.error || FAILED.test(reason)) throw failureInReply(choice?.error ?? `it ended with ${reason}`);

    const fragment = choice?.delta ?? choice?.message ?? {};
    this.content += this.counted(textOf(fragment.content ?? fragment.refusal ?? ''));
    const thought = fragment['reasoning_content'] ?? fragment['reasoning'];
    if (typeof thought === 'string') this.counted(thought);
    addReasoning(this.fields, fragment);
    for (const [position, call] of (fragment.tool_calls ?? []).entries()) {
      this.addCall(choice?.message ? { ...call, index: position } : call);
    }
    this.finishReason += reason;
    this.isFinished ||= Boolean(reason || choice?.message);
  }

  reply(): Reply {
    return {
      text: this.text,
      calls: this.calls.map(({ index: _, ...call }) => call),
      fields: this.fields,
      isCut: CUT.test(this.finishReason),
      isFiltered: FILTERED.test(this.finishReason),
    };
  }

  private addCall(fragment: CallFragment): void {
    const { index, id } = fragment;
    const { name, arguments: input } = fragment.function ?? {};
    const piece = typeof input === 'string' ? input : input ? JSON.stringify(input) : '';
    let call = this.calls.findLast((known) => index === undefined || known.index === index);
    // Some servers give every call the same index, or none, and some repeat the name in each fragment.
    if (!call || (name && call.name && id && id !== call.id)) {
      call = { index, id: '', name: '', arguments: '', fields: {} };
      this.calls.push(call);
    } else if (piece.startsWith('{') && isJsonObject(call.arguments)) {
      call = { index, id: call.id, name: name || call.name, arguments: '', fields: {} };
      this.calls.push(call);
    }
    call.id ||= id ?? '';
    call.name ||= this.counted(name ?? '');
    call.arguments += this.counted(piece);
    addReasoning(call.fields, fragment);
  }

  private counted(piece: string): string {
    this.bytes += Buffer.byteLength(piece);
    return piece;
  }
}

/** Parts with no text, such as thoughts and images, are left out. */
function textOf(content: Content): string {
  return typeof content === 'string' ? content : content.map(({ text, refusal }) => text ?? refusal ?? '').join('');
}
