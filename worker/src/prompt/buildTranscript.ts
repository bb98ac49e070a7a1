import { digestOf } from '@nythronix/kit/client/ids';
import type { Message } from '../model/protocol.ts';
import type { Cut, PromptRecord, Step } from '../task/step.ts';
import { renderMessages, type TranscriptParts } from './renderMessages.ts';

/** Old exchanges are cut this many at a time, so that the transcript can grow for a while between cuts. */
const CUT_BLOCK = 4;
const MIN_PIECE_BYTES = 400;

export interface PromptParts extends TranscriptParts {
  /** Signed reasoning is bound to the tools as well as to the messages. */
  tools: unknown;
  budgetBytes: number;
  /** The provider has refused the signed reasoning. */
  dropsReasoning?: boolean;
}

export interface Transcript {
  messages: Message[];
  /** To be stored with the reply that these messages get. */
  record: PromptRecord;
  holdsReasoning: boolean;
}

export function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/**
 * A task's messages. While it can, this is the prompt of the latest reply with more at its end, which keeps signed reasoning
 * valid and the provider's cache warm. If that no longer fits, or its start has changed, the task is cut anew, and all its
 * signed reasoning so far is left out.
 */
export function buildTranscript(parts: PromptParts): Transcript {
  const cut = unchangedCut(parts) ?? fittingCut(parts);
  const messages = renderMessages(parts, cut);
  const record = { model: parts.modelId, digest: digestOf(parts.tools, messages), cut };
  return { messages, record, holdsReasoning: exchangesIn(parts.steps) > cut.exchanges };
}

function unchangedCut(parts: PromptParts): Cut | undefined {
  const index = parts.steps.findLastIndex(({ kind }) => kind === 'reply');
  const latest = parts.steps[index];
  if (parts.dropsReasoning || latest?.kind !== 'reply' || latest.prompt?.model !== parts.modelId) return undefined;
  const { cut, digest } = latest.prompt;
  const start = renderMessages({ ...parts, steps: parts.steps.slice(0, index) }, cut);
  return digestOf(parts.tools, start) === digest && fits(parts, cut) ? cut : undefined;
}

/**
 * Old results shrink first, then the model's thoughts, then old exchanges go, and only then does the rest shrink. The
 * question and the latest message always stay whole.
 */
function fittingCut(parts: PromptParts): Cut {
  const { budgetBytes, steps } = parts;
  const exchanges = exchangesIn(steps);
  const oldExchanges = Math.max(0, exchanges - 1);
  const oldInputs = steps.filter(({ kind }) => kind === 'input').length - 1;
  const pieceBytes = Math.max(MIN_PIECE_BYTES, Math.floor(budgetBytes / 2));
  const cut: Cut = { exchanges, shrunk: 0, dropped: 0, shrunkInputs: 0, thoughtBytes: budgetBytes, pieceBytes };
  while (!fits(parts, cut)) {
    if (cut.shrunk < oldExchanges) cut.shrunk = Math.min(oldExchanges, cut.shrunk + CUT_BLOCK);
    else if (cut.thoughtBytes > MIN_PIECE_BYTES) cut.thoughtBytes = Math.floor(cut.thoughtBytes / 2);
    else if (cut.dropped < oldExchanges && cut.pieceBytes <= Math.max(MIN_PIECE_BYTES, budgetBytes / 4)) {
      cut.dropped = Math.min(oldExchanges, cut.dropped + CUT_BLOCK);
    } else if (cut.pieceBytes > MIN_PIECE_BYTES) cut.pieceBytes = Math.floor(cut.pieceBytes / 2);
    else if (cut.shrunkInputs < oldInputs) cut.shrunkInputs++;
    else break;
  }
  return cut;
}

function fits(parts: PromptParts, cut: Cut): boolean {
  return bytesOf(renderMessages(parts, cut)) <= parts.budgetBytes;
}

function exchangesIn(steps: readonly Step[]): number {
  return steps.filter(({ kind }) => kind === 'reply').length;
}
