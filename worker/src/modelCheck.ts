import { hasCode } from '@nythronix/kit/common/errors';
import { headAndTail } from '@nythronix/kit/common/headAndTail';
import type { CheckFailure } from '@nythronix/proto/chat';
import { Caller, type ControlPlane } from './controlPlane.ts';
import type { Model } from './model/model.ts';
import { ModelError } from './model/modelError.ts';
import type { Message, Reply } from './model/protocol.ts';
import { recordTokenUse } from './model/recordTokenUse.ts';
import { judgeReply } from './task/judgeReply.ts';
import { builtInTools } from './tools/builtInTools.ts';
import { describeMachines, listMachines } from './tools/listMachines.ts';
import { specificationOf } from './tools/tool.ts';

const REQUEST: Message = { role: 'user', content: 'This is a connection check. Call list_machines, then say OK.' };
const MAX_QUOTED_BYTES = 300;
const MAX_RESULT_BYTES = 1000;
const MAX_MESSAGE_BYTES = 2000;

/** Leads the model through one tool call, with the tools that a task offers. Returns why it failed, if it did. */
export async function checkModel(
  plane: ControlPlane,
  model: Model,
  timeoutSecs: number,
  signal: AbortSignal,
): Promise<CheckFailure | undefined> {
  const timeout = AbortSignal.timeout(timeoutSecs * 1000);
  try {
    return await tryToolCall(plane, model, new Caller(AbortSignal.any([signal, timeout])));
  } catch (error) {
    if (timeout.aborted) return { code: 'model.timeout', message: `The model did not answer in ${timeoutSecs} s.` };
    if (hasCode(error, 'worker.daily_cap')) return { code: error.code, message: error.message };
    if (!(error instanceof ModelError)) throw error;
    return { code: 'model.failed', message: headAndTail(error.message, MAX_MESSAGE_BYTES) };
  }
}

async function tryToolCall(plane: ControlPlane, model: Model, caller: Caller): Promise<CheckFailure | undefined> {
  const ask = (messages: Message[]): Promise<Reply> =>
    model.complete({
      messages,
      tools: builtInTools.map(specificationOf),
      // A person is waiting, and wants the cause more than another attempt.
      beforeRetry: () => Promise.reject(new ModelError('fatal', model.problem ?? 'The request failed.')),
      onTokenUse: (tokenUse) => recordTokenUse(plane, caller, { tokenUse }),
      signal: caller.signal,
    });

  await caller.call(plane.tasks.checkBudget, {});
  const reply = await ask([REQUEST]);
  const step = judgeReply(
    reply,
    builtInTools.map(({ name }) => name),
    [],
  );
  const call = step.kind === 'reply' && step.calls.find(({ name, fault }) => name === listMachines.name && !fault);
  if (!call) return { code: 'model.no_tool_call', message: whyNoCall(reply) };

  const text = await describeMachines(plane, caller);
  // Providers check the reasoning and the order of messages only once a result comes back.
  await ask([
    REQUEST,
    { role: 'assistant', content: step.text, calls: step.calls, fields: step.fields },
    ...step.calls.map(({ id }): Message => {
      const content = id === call.id ? headAndTail(text, MAX_RESULT_BYTES) : 'Not made: this is only a check.';
      return { role: 'tool', callId: id, content };
    }),
  ]);
  return undefined;
}

function whyNoCall({ text, calls, isCut }: Reply): string {
  if (isCut) return "The model's reply was cut off. Raise max_tokens in the LLM profile, or the model's window.";
  const given = calls.map((call) => `${call.name}(${call.arguments})`).join(', ') || text;
  return (
    `Asked to call ${listMachines.name}, it replied: "${headAndTail(given, MAX_QUOTED_BYTES)}". ` +
    'Choose a model that supports tool calling, and turn that on in its server.'
  );
}
