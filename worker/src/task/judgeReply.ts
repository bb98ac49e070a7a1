import { randomBytes } from 'node:crypto';
import { type Phrase, phrase } from '@nythronix/kit/common/phrase';
import { isJsonObject } from '../model/isJsonObject.ts';
import type { Reply, ReplyCall } from '../model/protocol.ts';
import { essenceOf, GiveUp } from './limits.ts';
import type { Call, CorrectionStep, ReplyStep, Step } from './step.ts';

const MAX_CORRECTIONS_IN_A_ROW = 2;
const MAX_NAMED_TOOLS = 40;
const MAX_CALLS_IN_A_REPLY = 20;
/** A step holds 1 MiB, and the reply's own text and calls must fit beside its reasoning. */
const MAX_REASONING_BYTES = 500_000;

interface Flaw {
  toModel: string;
  toChannel: Phrase;
}

const CUT: Flaw = {
  toModel: 'Your reply was cut off at the length limit, and none of it was used. Reply again, much more briefly.',
  toChannel: phrase('gave_up.cut_off'),
};
const FILTERED: Flaw = {
  toModel: "The provider's content filter cut your reply off, and none of it was used. Reply again, quoting less.",
  toChannel: phrase('gave_up.filtered'),
};
const EMPTY: Flaw = {
  toModel: 'Your reply was empty. Call a tool, or give your answer.',
  toChannel: phrase('gave_up.empty'),
};
const CALL_AS_TEXT: Flaw = {
  toModel: 'You wrote a tool call as text, so that call was not made. Make a real tool call, or answer in plain words.',
  toChannel: phrase('gave_up.call_as_text'),
};

export type Judgement = ReplyStep | CorrectionStep;

/** Decides what a reply amounts to, and repairs its calls so that any provider accepts them in a history. */
export function judgeReply(reply: Reply, toolNames: string[], steps: readonly Step[]): Judgement {
  const flaw = flawOf(reply, toolNames);
  if (flaw) {
    const corrections = steps.length - 1 - steps.findLastIndex(({ kind }) => kind !== 'correction');
    if (corrections >= MAX_CORRECTIONS_IN_A_ROW) throw new GiveUp(flaw.toChannel);
    return { kind: 'correction', text: `(From the system, not a person.) ${flaw.toModel}` };
  }

  const usedIds = new Set(steps.flatMap((step) => (step.kind === 'reply' ? step.calls.map(({ id }) => id) : [])));
  const calls = withoutCopies(reply.calls)
    .slice(0, MAX_CALLS_IN_A_REPLY)
    .map((call) => {
      // Nine letters and digits is the one form that every provider takes.
      const id = call.id && !usedIds.has(call.id) ? call.id : randomBytes(5).toString('hex').slice(1);
      usedIds.add(id);
      return repaired({ ...call, id }, toolNames);
    });
  const sound = calls.filter(({ fault }) => !fault);
  for (const [position, call] of sound.entries()) {
    const previous = sound[position - 1];
    if (previous && essenceOf(previous) === essenceOf(call)) call.fault = 'Not made: it repeats the call before it.';
  }
  const fields = Buffer.byteLength(JSON.stringify(reply.fields)) > MAX_REASONING_BYTES ? {} : reply.fields;
  return { kind: 'reply', text: reply.text, calls, fields };
}

/** Some servers send one call several times, id and all. */
function withoutCopies(calls: ReplyCall[]): ReplyCall[] {
  const keys = calls.map((call) => call.id && call.id + (isJsonObject(call.arguments) ? essenceOf(call) : call.name));
  return calls.filter((_, position) => !keys[position] || keys.indexOf(keys[position]) === position);
}

function flawOf({ isCut, isFiltered, calls, text }: Reply, toolNames: string[]): Flaw | undefined {
  if (isCut) return CUT;
  if (isFiltered) return FILTERED;
  if (calls.length > 0) return undefined;
  if (!text) return EMPTY;
  return holdsCall(text, toolNames) ? CALL_AS_TEXT : undefined;
}

/** It takes a tool's name in the syntax of a call: an answer may well name a tool, or quote such a tag from a log. */
function holdsCall(text: string, toolNames: string[]): boolean {
  const name = `(${toolNames.join('|')})`;
  const forms = [
    String.raw`(<tool_call>|\[TOOL_CALLS\])\s*(\[?\s*\{|${name}\b)`,
    String.raw`<function=${name}\b`,
    String.raw`"(name|tool|function)"\s*:\s*"${name}"`,
    String.raw`^[ \t\x60[]*${name}(\s*\{\s*["'}]|\(\s*([{"')]|\w+\s*[=:]))`,
  ];
  return new RegExp(forms.join('|'), 'm').test(text);
}

function repaired(call: ReplyCall, toolNames: string[]): Call {
  const text = call.arguments.trim() || '{}';
  const isObject = isJsonObject(text);
  const name = call.name.replaceAll(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
  let fault: string | undefined;
  if (!toolNames.includes(name))
    fault = `There is no tool ${name}. The tools are: ${toolNames.slice(0, MAX_NAMED_TOOLS).join(', ')}.`;
  else if (!isObject) fault = `The arguments are not a valid JSON object: ${text.slice(0, 200)}`;
  return { ...call, name, arguments: isObject ? text : '{}', fault };
}
