import { faultInHistory } from '@nythronix/e2e/scriptedModel';
import { expect } from 'chai';
import fc from 'fast-check';
import { buildMessages, bytesOf } from '../src/prompt/buildMessages.ts';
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

const build = (steps: Step[], budgetBytes: number) =>
  buildMessages({ instructions: 'Rules.', background: 'Past. '.repeat(200), steps: [QUESTION, ...steps], budgetBytes });

describe("a task's prompt", () => {
  it('fits its budget, keeps the question, and never parts a call from its result', () => {
    const exchanges = fc.array(fc.array(fc.integer({ min: 1, max: 8000 }), { minLength: 1, maxLength: 5 }), {
      maxLength: 40,
      size: 'max',
    });
    const property = fc.property(exchanges, fc.integer({ min: 6000, max: 100_000 }), (sizes, budgetBytes) => {
      const messages = build(stepsOf(sizes), budgetBytes);
      expect(bytesOf(messages)).to.be.at.most(budgetBytes);
      expect(faultInHistory(messages)).to.equal(undefined);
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
      expect(faultInHistory(messages)).to.equal(undefined);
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
});
