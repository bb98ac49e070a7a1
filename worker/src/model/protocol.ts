import type { TokenUse } from '@nythronix/proto/chat';
import type { ChatCompletionFunctionTool } from 'openai/resources';
import type { ModelOptions } from '../settings.ts';
import type { Workaround } from './workarounds.ts';

/** A model that writes more has lost its way; the reply counts as cut. Steps and messages can hold this much. */
export const MAX_REPLY_BYTES = 240_000;

/** What a provider adds to a message or a call, and wants back in later requests. */
export type Fields = Record<string, unknown>;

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

export interface AssistantMessage {
  role: 'assistant';
  content: string;
  calls: ReplyCall[];
  fields: Fields;
}

export type Message =
  { role: 'system' | 'user'; content: string } | AssistantMessage | { role: 'tool'; callId: string; content: string };

export interface Prompt {
  messages: Message[];
  tools?: ChatCompletionFunctionTool[];
}

export interface Endpoint {
  model: string;
  options: ModelOptions;
  workarounds: ReadonlySet<Workaround>;
}

/** Joins the events of a stream into one reply. A plain JSON body is a stream of one event. */
export interface Assembler {
  /** The answer so far. */
  readonly text: string;
  /** How much the model has written, its reasoning included. */
  readonly bytes: number;
  readonly isFinished: boolean;
  /** Unset where the server reported none. */
  readonly tokenUse?: Partial<TokenUse>;
  /** Throws if the event reports a failure. */
  add(event: object): void;
  reply(): Reply;
}

/** One wire protocol. Every request holds the whole transcript, so nothing is kept at the provider. */
export interface Protocol {
  path: string;
  bodyOf(prompt: Prompt, endpoint: Endpoint): object;
  newAssembler(): Assembler;
}
