import { callTool, type ProviderName, ScriptedModel } from '@nythronix/e2e/scriptedModel';
import { PROVIDERS } from '@nythronix/e2e/scriptedModelProviders';
import { expect } from 'chai';
import { Model } from '../src/model/model.ts';
import { Secrets } from '../src/secrets.ts';
import { settingsSchema } from '../src/settings.ts';

const TOOLS = [{ type: 'function', function: { name: 'look' } }];
const START = [
  { role: 'system', content: 'Rules.' },
  { role: 'user', content: 'Hello' },
];
const exchangeOf = ({ text, calls, fields }) => [
  { role: 'assistant', content: text, calls, fields },
  ...calls.map(({ id }) => ({ role: 'tool', callId: id, content: 'Seen.' })),
];

describe('the model client, with each provider,', () => {
  let server: ScriptedModel;
  beforeEach(async () => (server = await ScriptedModel.start()));
  afterEach(() => server.stop());

  function modelFor(provider: ProviderName, options = {}, env = {}) {
    server.provider = provider;
    const NYX_LLM_OPTIONS = JSON.stringify({ first_retry_secs: 0.001, ...options });
    const given = { NYX_SERVER: 'localhost:1', NYX_WORKER_TOKEN: 'worker-token', NYX_LLM_OPTIONS };
    const settings = settingsSchema.parse({ ...given, ...server.env, ...env });
    return Model.of(settings, Secrets.of(settings))!;
  }
  const nothing = async () => {};
  const ask = (model: Model, messages = START, more = {}) =>
    model.complete({
      messages,
      tools: TOOLS,
      signal: new AbortController().signal,
      onTokenUse: nothing,
      beforeRetry: nothing,
      ...more,
    });
  const failureOf = (model: Model) =>
    ask(model).then(
      () => expect.fail('It did not fail.'),
      (error) => error,
    );

  for (const provider of Object.keys(PROVIDERS).filter((name) => name !== 'generic') as ProviderName[]) {
    it(`gives ${provider} its reasoning back, and reads its errors`, async () => {
      const model = modelFor(provider);
      server.script({ ...callTool('look', { at: '/var/log' }), text: 'Looking.' }, 'Done.');
      const reply = await ask(model);
      expect(reply.text).to.equal('Looking.');
      expect((await ask(model, [...START, ...exchangeOf(reply)])).text).to.equal('Done.');
      expect(server.requests.at(-1)?.reasoningCount).to.equal(1);

      server.script({ error: { status: 400, message: 'No such region.' } });
      expect((await failureOf(model)).message).to.match(/answered: 400 (Provider returned error: )?No such region\.$/);
      server.windowBytes = 1;
      expect(await failureOf(model)).to.include({ kind: 'overflow' });
    });
  }

  for (const provider of ['gemini', 'deepseek'] as const) {
    it(`gets past ${provider}'s demand for reasoning in a call that another model made`, async () => {
      server.script('Done.');
      const calls = [{ id: 'abcdefghi', name: 'look', arguments: '{}', fields: {} }];
      expect((await ask(modelFor(provider), [...START, ...exchangeOf({ text: '', calls, fields: {} })])).text).to.equal(
        'Done.',
      );
    });
  }

  describe('chooses its API', () => {
    it("by the host, where the profile doesn't", () => {
      const pathAt = (LITELLM_BASE_URL: string, options = {}) =>
        modelFor('generic', options, { LITELLM_BASE_URL }).protocol.path;
      expect(pathAt('https://api.openai.com/v1')).to.equal('/responses');
      expect(pathAt('https://eu.api.openai.com/v1/')).to.equal('/responses');
      expect(pathAt('https://api.openai.com/v1', { api: 'chat' })).to.equal('/chat/completions');
      expect(pathAt('https://llm.example.com/v1')).to.equal('/chat/completions');
      expect(pathAt('https://llm.example.com/v1', { api: ' Responses' })).to.equal('/responses');
    });

    it('by a refusal that asks for Responses, once', async () => {
      const model = modelFor('openai');
      await ask(model);
      await ask(model);
      expect(server.requests.map(({ path }) => path)).to.deep.equal([
        '/v1/chat/completions',
        '/v1/responses',
        '/v1/responses',
      ]);
    });

    it('and goes back if the other one is not there', async () => {
      const model = modelFor('generic');
      server.script({ error: { status: 400, message: 'This model needs the Responses API.' } }, 'Fine.');
      expect((await failureOf(model)).message).to.include('needs the Responses API');
      expect((await ask(model)).text).to.equal('Fine.');
    });

    it('never against the profile', async () => {
      expect((await failureOf(modelFor('openai', { api: 'chat' }))).message).to.include('use /v1/responses');
      expect(server.requests).to.have.length(1);
    });
  });

  describe('by Responses', () => {
    const modelWith = (options = {}) => modelFor('openai', options, { NYX_LLM_API: 'responses' });

    for (const stream of [true, false]) {
      it(`stores nothing, and translates the profile, ${stream ? 'in a stream' : 'in one body'}`, async () => {
        const usage = { promptTokens: 70, completionTokens: 5, cachedTokens: 64 };
        server.script({ text: 'The disk is full of logs.', usage });
        const [seen, spent] = [[], []];
        const model = modelWith({ stream, max_tokens: 900, extra_body: { reasoning_effort: 'low' } });
        await ask(model, START, { onText: (text) => seen.push(text), onTokenUse: async (use) => spent.push(use) });
        expect(server.requests[0].body).to.deep.include({
          store: false,
          max_output_tokens: 900,
          reasoning: { effort: 'low' },
        });
        expect(seen.at(-1)).to.equal('The disk is full of logs.');
        expect(seen.includes('The disk is')).to.equal(stream);
        expect(spent).to.deep.equal([usage]);
      });
    }

    it('tries again after a failed or broken stream, and knows a cut reply', async () => {
      const breaks = ['error', 'end', 'reset'].map((breakStream) => ({ text: 'Half', breakStream }));
      server.script(...breaks, { text: 'It was', finishReason: 'length' }, { finishReason: 'content_filter' });
      expect(await ask(modelWith())).to.include({ text: 'It was', isCut: true });
      expect(await ask(modelWith())).to.include({ isCut: false, isFiltered: true });
    });

    it('stops asking for encrypted reasoning from a model that has none', async () => {
      server.script(
        { error: { status: 400, message: 'Encrypted content is not supported with this model.' } },
        callTool('look', {}),
      );
      const model = modelWith();
      await ask(model, [...START, ...exchangeOf(await ask(model))]);
      expect(server.refusals).to.be.empty;
      expect(server.requests[2].body).not.to.have.property('include');
    });
  });

  it('marks the prefix for Claude alone, unless the profile says otherwise', async () => {
    await ask(modelFor('anthropic'));
    await ask(modelFor('anthropic', { cache_marks: false }));
    await ask(modelFor('deepseek'));
    await ask(modelFor('generic', { cache_marks: true }));
    expect(server.requests.map(({ raw }) => raw.split('cache_control').length - 1)).to.deep.equal([2, 0, 0, 2]);
  });

  it('waits while keep-alives come', async () => {
    server.script({ text: 'At last.', keepAlive: { count: 30, everyMs: 50 } });
    expect((await ask(modelFor('deepseek', { idle_timeout_secs: 1 }))).text).to.equal('At last.');
  });

  it('uses nothing of a reply that the provider ended with a failure', async () => {
    const reasons = ['insufficient_system_resource', 'error', 'function_call_filter: MALFORMED_FUNCTION_CALL'];
    server.script(...reasons.map((finishReason) => ({ text: 'Half', finishReason })), 'Whole.');
    expect((await ask(modelFor('generic'))).text).to.equal('Whole.');
  });

  it("knows the providers' words for a cut or filtered reply", async () => {
    const flags = {
      model_length: 'isCut',
      MAX_TOKENS: 'isCut',
      refusal: 'isFiltered',
      'content_filter: OTHER': 'isFiltered',
    };
    for (const [finishReason, flag] of Object.entries(flags)) {
      server.script({ text: 'It was', finishReason });
      expect(await ask(modelFor('generic')), finishReason).to.include({ [flag]: true });
    }
  });

  it("shows the cause in Mistral's list of faults, and in an error that comes with the status 200", async () => {
    const detail = [{ loc: ['body', 'seed'], msg: 'Extra inputs are not permitted' }];
    server.script({ error: { status: 422, message: '', body: { object: 'error', message: { detail } } } });
    expect((await failureOf(modelFor('mistral'))).message).to.include('422 body.seed: Extra inputs are not permitted');
    server.script({ error: { status: 200, message: '', body: { error: { code: 402, message: 'Out of credits.' } } } });
    expect((await failureOf(modelFor('openrouter'))).message).to.include(
      "402 Out of credits. Check the account's credit",
    );
  });
});
