import { faultInHistory } from '@nythronix/e2e/scriptedModel';
import { expect } from 'chai';
import fc from 'fast-check';
import { chatProtocol } from '../src/model/chatProtocol.ts';
import { buildTranscript, bytesOf } from '../src/prompt/buildTranscript.ts';
import type { Step } from '../src/task/step.ts';

const QUESTION: Step = { kind: 'input', sequence: 1, text: 'Why is it slow?' };

/** One exchange for each list of result sizes. */
function stepsOf(exchanges: number[][], argumentsText = '{}'): Step[] {
  return exchanges.flatMap((sizes, exchange): Step[] => {
    const ids = sizes.map((_, position) => `call-${exchange}-${position}`);
    const calls = ids.map((id) => ({ id, name: 'look', arguments: argumentsText, fields: {} }));
    const results = ids.map((callId, n): Step => ({ kind: 'result', callId, text: 'я'.repeat(sizes[n]) }));
    return [{ kind: 'reply', text: '', calls, fields: {} }, ...results];
  });
}

const transcriptOf = (steps: Step[], budgetBytes: number, changes = {}) =>
  buildTranscript({
    instructions: 'Rules.',
    background: 'Past. '.repeat(200),
    steps: [QUESTION, ...steps],
    modelId: 'ours',
    tools: [],
    budgetBytes,
    ...changes,
  });
const build = (...given: Parameters<typeof transcriptOf>) => transcriptOf(...given).messages;
const faultIn = (messages) =>
  faultInHistory(chatProtocol.bodyOf({ messages }, { model: '', options: {}, workarounds: new Set() }).messages);

/** Gives each reply signed reasoning and the record of its prompt, as a task does. */
function signed(steps: Step[], budgetBytes: number): Step[] {
  const done: Step[] = [];
  for (const step of steps) {
    const fields = { thinking_blocks: [{ type: 'thinking', thinking: 'Hm.', signature: 's' }] };
    done.push(step.kind === 'reply' ? { ...step, fields, prompt: transcriptOf(done, budgetBytes).record } : step);
  }
  return JSON.parse(JSON.stringify(done));
}
const thoughtsIn = (messages) => messages.filter(({ fields }) => fields?.thinking_blocks).length;

describe("a task's prompt", () => {
  it('fits its budget, keeps the question, and never parts a call from its result', () => {
    const exchanges = fc.array(fc.array(fc.integer({ min: 1, max: 8000 }), { minLength: 1, maxLength: 5 }), {
      maxLength: 40,
      size: 'max',
    });
    const property = fc.property(exchanges, fc.integer({ min: 6000, max: 100_000 }), (sizes, budgetBytes) => {
      const messages = build(stepsOf(sizes), budgetBytes);
      expect(bytesOf(messages)).to.be.at.most(budgetBytes);
      expect(faultIn(messages)).to.equal(undefined);
      expect(messages[1].content).to.equal(QUESTION.text);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('keeps the latest result verbatim while old ones shrink', () => {
    const messages = build(stepsOf(Array(12).fill([2000])), 20_000);
    expect(messages.at(-1)?.content).to.equal('я'.repeat(2000));
    expect(messages[3].content).to.include('bytes left out');
  });

  const long = 'Hmm. '.repeat(6000);
  const bulkyReplies = {
    reasoning: { fields: { reasoning_content: long, provider_specific_fields: { reasoning_content: long } } },
    text: { text: long },
    arguments: { calls: [{ id: 'call-0-0', name: 'look', arguments: JSON.stringify({ long }), fields: {} }] },
  };
  for (const [part, bulk] of Object.entries(bulkyReplies)) {
    it(`shrinks the latest reply's ${part}, and keeps its result`, () => {
      const [reply, result] = stepsOf([[1500]]);
      const messages = build([{ ...reply, ...bulk } as Step, result], 15_000);
      expect(bytesOf(messages)).to.be.at.most(15_000);
      expect(faultIn(messages)).to.equal(undefined);
      expect(messages.at(-1)?.content).to.equal('я'.repeat(1500));
    });
  }

  it('only grows at its end while it fits, so that caches hit', () => {
    const [shorter, longer] = [2, 3].map((count) => build(stepsOf(Array(count).fill([500])), 50_000));
    expect(longer.slice(0, shorter.length)).to.deep.equal(shorter);
  });

  it('drops old exchanges, not the latest result, when their calls alone fill the budget', () => {
    const messages = build(stepsOf(Array(10).fill([1000]), JSON.stringify({ text: 'a'.repeat(3000) })), 20_000);
    expect(messages[0].content).to.match(/Your first \d+ steps in this task are left out/);
    expect(messages.at(-1)?.content).to.equal('я'.repeat(1000));
  });

  it('keeps a long question whole where the results must shrink', () => {
    const question: Step = { ...QUESTION, text: 'Why? '.repeat(1000) };
    const messages = build([], 8000, { steps: [question, ...stepsOf([[4000, 4000]])] });
    expect(bytesOf(messages)).to.be.at.most(8000);
    expect(messages[1].content).to.equal(question.text);
  });

  it('either grows at its end or holds no signed reasoning', () => {
    const exchanges = fc.array(fc.array(fc.integer({ min: 1, max: 3000 }), { minLength: 1, maxLength: 3 }), {
      minLength: 2,
      maxLength: 12,
    });
    const property = fc.property(exchanges, fc.integer({ min: 6000, max: 40_000 }), (sizes, budgetBytes) => {
      const steps = signed(stepsOf(sizes), budgetBytes);
      const before = build(
        steps.slice(
          0,
          steps.findLastIndex(({ kind }) => kind === 'reply'),
        ),
        budgetBytes,
      );
      const after = build(steps, budgetBytes);
      expect(bytesOf(after)).to.be.at.most(budgetBytes);
      if (thoughtsIn(after) > 0) expect(after.slice(0, before.length)).to.deep.equal(before);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('drops signed reasoning when its start changes, and when it has no record of that start', () => {
    const steps = signed(stepsOf([[10], [10]]), 50_000);
    expect(thoughtsIn(build(steps, 50_000))).to.equal(2);
    for (const change of [{ background: 'New.' }, { tools: ['new'] }, { modelId: 'other' }, { dropsReasoning: true }]) {
      expect(thoughtsIn(build(steps, 50_000, change))).to.equal(0);
    }
    const unrecorded = build(
      steps.map((step) => ({ ...step, prompt: undefined })),
      50_000,
    );
    expect([thoughtsIn(unrecorded), faultIn(unrecorded)]).to.deep.equal([0, undefined]);
  });

  it('puts results in the order of their calls, ahead of a message that came between them', () => {
    const [reply, first, second] = stepsOf([[1, 2]]);
    const messages = build([reply, second, { kind: 'input', sequence: 2, text: 'Wait.' }, first], 50_000).slice(3);
    expect(messages.map(({ role }) => role)).to.deep.equal(['tool', 'tool', 'assistant', 'user']);
    expect(messages.slice(0, 2).map(({ content }) => content)).to.deep.equal(['я', 'яя']);
  });

  it('adds at its end a result that comes after a later reply', () => {
    const [waiting, late, ...later] = stepsOf([[3], [1]]);
    const messages = build(signed([waiting, ...later, late], 50_000), 50_000);
    expect(faultIn(messages)).to.equal(undefined);
    expect(thoughtsIn(messages)).to.equal(2);
    expect(messages[3].content).to.include('No result yet');
    expect(messages.at(-1)?.content).to.include('call-0-0 (data): "яяя"');
  });
});
