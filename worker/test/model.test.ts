import { eventually } from '@nythronix/e2e/eventually';
import { freePort } from '@nythronix/e2e/freePort';
import { ScriptedModel, type ScriptedReply } from '@nythronix/e2e/scriptedModel';
import type { TokenUse } from '@nythronix/proto/chat';
import { expect } from 'chai';
import { Model } from '../src/model/model.ts';
import { Secrets } from '../src/secrets.ts';
import { settingsSchema } from '../src/settings.ts';

const TOOLS = [{ type: 'function' as const, function: { name: 'look' } }];
const AT_ONCE = { 'retry-after': '0.001' };
const failureOf = (reply: Promise<unknown>) =>
  reply.then(
    () => expect.fail('It did not fail.'),
    (error: Error) => error,
  );

describe('the model client', () => {
  let server: ScriptedModel;
  let spent: TokenUse[];
  beforeEach(async () => {
    server = await ScriptedModel.start();
    spent = [];
  });
  afterEach(() => server.stop());

  function ask({
    options = {},
    env = {},
    content = 'Hello',
    signal = new AbortController().signal,
    onText,
    beforeRetry = async () => {},
  } = {}) {
    const NYX_LLM_OPTIONS = JSON.stringify({ first_retry_secs: 0.001, ...options });
    const given = {
      NYX_SERVER: 'localhost:1',
      NYX_WORKER_TOKEN: 'worker-token',
      NYX_LLM_OPTIONS,
      ...server.env,
      ...env,
    };
    const settings = settingsSchema.parse(given);
    const model = Model.of(settings, Secrets.of(settings))!;
    const onTokenUse = async (tokenUse: TokenUse) => void spent.push(tokenUse);
    return model.complete({
      messages: [{ role: 'user', content }],
      tools: TOOLS,
      signal,
      onText,
      onTokenUse,
      beforeRetry,
    });
  }

  describe('asks', () => {
    it('with no optional parameter by default, since some models refuse each', async () => {
      await ask();
      expect(server.requests[0].body).to.have.all.keys('model', 'messages', 'tools', 'stream', 'stream_options');
    });

    it("with the profile's own parameters", async () => {
      server.script('Whole.');
      const options = { max_completion_tokens: 9, temperature: 0, stream: false, extra_body: { top_k: 3 } };
      expect((await ask({ options })).text).to.equal('Whole.');
      expect(server.requests[0].body).to.include({ max_completion_tokens: 9, temperature: 0, top_k: 3 });
      expect(server.requests[0].body).not.to.have.any.keys('stream', 'stream_options', 'max_tokens');
    });

    it('with no parameter that is null, and never with a misspelt one', async () => {
      await ask({ options: { temperature: null, max_tokens: null } });
      expect(server.requests[0].body).not.to.have.any.keys('temperature', 'max_tokens');
      expect(() => ask({ options: { context_token: 8000 } })).to.throw(/unknown key .*context_token/);
    });

    it('at a base URL with a trailing slash', async () => {
      server.script('Found.');
      expect((await ask({ env: { LITELLM_BASE_URL: `${server.baseUrl}/` } })).text).to.equal('Found.');
    });

    it('without its own secrets, and keeps them out of the reply', async () => {
      server.script(`It is ${server.apiKey}`);
      const reply = await ask({ content: `worker-token and ${server.apiKey}` });
      expect(server.requests[0].last).to.equal('[redacted] and [redacted]');
      expect(reply.text).to.equal('It is [redacted]');
    });
  });

  describe('assembles', () => {
    const callsOf = async (reply: ScriptedReply) => {
      server.script(reply);
      return (await ask()).calls.map((call) => `${call.name} ${call.arguments}`);
    };
    const fragment = (call: object) => ({ tool_calls: [call] });

    it('text as it is written, without leading thoughts', async () => {
      server.script('<think>Let me ponder this.</think>\nThe disk is full of old logs.');
      const seen: string[] = [];
      const reply = await ask({ onText: (text) => seen.push(text) });
      expect(reply.text).to.equal('The disk is full of old logs.');
      expect(new Set(seen).size).to.be.above(2);
      expect(seen.filter((text) => !reply.text.startsWith(text))).to.be.empty;
    });

    for (const plainJson of [false, true]) {
      it(`parallel calls with no ids and an odd finish reason, from ${plainJson ? 'one body' : 'a stream'}`, async () => {
        const calls = ['a', 'b'].map((name) => ({ name, arguments: { at: `/var/log/${name}` }, id: null }));
        const expected = ['a {"at":"/var/log/a"}', 'b {"at":"/var/log/b"}'];
        expect(await callsOf({ calls, plainJson, finishReason: 'tool' })).to.deep.equal(expected);
      });
    }

    it('calls whose fragments interleave', async () => {
      const deltas = [
        { index: 0, id: 'x', function: { name: 'a', arguments: '{"n"' } },
        { index: 1, id: 'y' },
        { index: 1, function: { name: 'b', arguments: '{}' } },
        { index: 0, id: null, function: { name: null, arguments: ':1}' } },
      ].map(fragment);
      expect(await callsOf({ deltas })).to.deep.equal(['a {"n":1}', 'b {}']);
    });

    const sameIndex = {
      'one index': [
        { index: 0, id: 'x' },
        { index: 0, id: 'y' },
      ],
      'one index and no ids': [{ index: 0 }, { index: 0 }],
      'no index': [{}, {}],
    };
    for (const [name, heads] of Object.entries(sameIndex)) {
      it(`whole calls that have ${name}`, async () => {
        const deltas = heads.map((head, n) => fragment({ ...head, function: { name: 'a', arguments: { n } } }));
        expect(await callsOf({ deltas })).to.deep.equal(['a {"n":0}', 'a {"n":1}']);
      });
    }

    it('one call whose name is repeated in each fragment', async () => {
      const deltas = ['{"n"', ':1}'].map((piece) => fragment({ index: 0, function: { name: 'a', arguments: piece } }));
      expect(await callsOf({ deltas })).to.deep.equal(['a {"n":1}']);
    });

    it('the reasoning and signatures that providers want back', async () => {
      const signed = { provider_specific_fields: { thought_signature: 'g' } };
      server.script({
        deltas: [
          { reasoning_content: 'Hm', thinking_blocks: [{ type: 'thinking', thinking: 'Hm' }] },
          { reasoning_content: 'm.', thinking_blocks: [{ type: 'thinking', thinking: 'm.', signature: 's' }] },
          fragment({ index: 0, id: 'x', function: { name: 'a' }, ...signed }),
        ],
      });
      const { fields, calls } = await ask();
      const thinking_blocks = [{ type: 'thinking', thinking: 'Hmm.', signature: 's' }];
      expect(fields).to.deep.equal({ reasoning_content: 'Hmm.', thinking_blocks });
      expect(calls[0].fields).to.deep.equal(signed);
    });

    it('token use as reported, or else as estimated', async () => {
      server.script({ text: 'a', usage: { promptTokens: 70, completionTokens: 5, cachedTokens: 64 } });
      server.script({ text: 'a'.repeat(30), usage: null });
      await ask();
      await ask();
      expect(spent[0]).to.deep.equal({ promptTokens: 70, completionTokens: 5, cachedTokens: 64 });
      expect(spent[1].promptTokens).to.equal(Math.ceil(server.requests[1].raw.length / 3));
    });

    it('the token use of a reply that broke off, and none for a refusal', async () => {
      const usage = { promptTokens: 70, completionTokens: 5 };
      server.script(
        { error: { status: 500, message: 'Oops.' } },
        { text: 'a'.repeat(30), breakStream: 'end' },
        { text: 'a', usage },
      );
      await ask();
      expect(spent.map(({ completionTokens }) => completionTokens)).to.deep.equal([10, 5]);
    });

    it('text that comes as a list of parts', async () => {
      const thought = { type: 'thinking', thinking: [{ type: 'text', text: 'Hmm.' }] };
      server.script({ deltas: [{ content: [thought, { type: 'text', text: 'It is ' }] }, { content: 'full.' }] });
      expect((await ask()).text).to.equal('It is full.');
    });

    it('text without thoughts that have only a closing tag, unless the tag is quoted', async () => {
      const quoting = ['The log holds `</think>` twice.', 'It printed <think>a</think> once.'];
      server.script('Let me ponder.\n</think>\n\nIt is full.', ...quoting);
      for (const text of ['It is full.', ...quoting]) expect((await ask()).text).to.equal(text);
    });

    it('a reply cut by length, as cut', async () => {
      server.script({ text: 'It was', finishReason: 'length' });
      expect((await ask()).isCut).to.equal(true);
    });

    it('an endless reply as cut, and hangs up', async () => {
      server.script({ deltas: Array(30).fill({ content: 'a'.repeat(10_000) }), breakStream: 'stall' });
      expect((await ask()).isCut).to.equal(true);
      await eventually(() => server.requests[0].abandoned);
    });
  });

  describe('tries again after', () => {
    const failures: Record<string, ScriptedReply> = {
      'a 429 that speaks of tokens': { error: { status: 429, message: 'Too many tokens.', headers: AT_ONCE } },
      'a 500': { error: { status: 500, message: 'Oops.' } },
      'a 503': { error: { status: 503, message: 'Loading the model.' } },
      'a 408': { error: { status: 408, message: 'Slow.' } },
      'an error sent with status 200': { error: { status: 200, message: 'Upstream failed.' } },
      'a stream that ends early': { text: 'Half', breakStream: 'end' },
      'a dropped connection': { text: 'Half', breakStream: 'reset' },
      'an error inside the stream': { text: 'Half', breakStream: 'error' },
      'a stream that falls silent': { text: 'Half', breakStream: 'stall' },
    };
    for (const [name, failure] of Object.entries(failures)) {
      it(name, async () => {
        server.script(failure);
        server.otherwise = 'Whole.';
        const options = failure.breakStream === 'stall' ? { idle_timeout_secs: 0.5 } : {};
        expect((await ask({ options })).text).to.equal('Whole.');
      });
    }
  });

  describe('gives up', () => {
    it('after five tries, with the cause', async () => {
      server.otherwise = { error: { status: 502, message: 'Bad gateway.' } };
      expect((await failureOf(ask())).message).to.match(/Bad gateway.*tried 5 times/);
      expect(server.requests).to.have.length(5);
    });

    it('when a limit forbids another try', async () => {
      server.otherwise = { text: 'Half', breakStream: 'end' };
      const beforeRetry = () => Promise.reject(new Error('The cap is reached.'));
      expect((await failureOf(ask({ beforeRetry }))).message).to.equal('The cap is reached.');
      expect(server.requests).to.have.length(1);
    });

    it('on a server that is not there', async () => {
      const env = { LITELLM_BASE_URL: `http://127.0.0.1:${await freePort()}/v1` };
      expect((await failureOf(ask({ env }))).message).to.match(/ECONNREFUSED.*LITELLM_BASE_URL/);
    });

    it('on a wrong key, without repeating it', async () => {
      const { message } = await failureOf(ask({ env: { LITELLM_API_KEY: 'sk-wrong-key' } }));
      expect(message).to.include('Check LITELLM_API_KEY').and.not.include('sk-wrong-key');
    });

    it('on a base URL without /v1', async () => {
      const env = { LITELLM_BASE_URL: server.baseUrl.replace('/v1', '') };
      expect((await failureOf(ask({ env }))).message).to.include('ends in /v1');
    });

    it('at once on a spent quota', async () => {
      server.script({ error: { status: 429, message: 'Out of credit.', code: 'insufficient_quota' } });
      expect((await failureOf(ask())).message).to.include('Out of credit');
    });

    const overflows = {
      OpenAI: { status: 400, message: 'Too long.', code: 'context_length_exceeded' },
      LiteLLM: { status: 400, message: 'litellm.ContextWindowExceededError: no.' },
      'llama.cpp': { status: 500, message: 'the request exceeds the available context size' },
      'a proxy': { status: 413, message: 'Request Entity Too Large' },
    };
    for (const [source, error] of Object.entries(overflows)) {
      it(`on an overflow from ${source}, so that the prompt can shrink`, async () => {
        server.script({ error });
        expect(await failureOf(ask())).to.include({ kind: 'overflow' });
      });
    }

    it('when aborted mid-stream, and hangs up', async () => {
      server.script({ text: 'Half', breakStream: 'stall' });
      const stopping = new AbortController();
      const error = await failureOf(ask({ signal: stopping.signal, onText: () => stopping.abort() }));
      expect(error.name).to.equal('AbortError');
      await eventually(() => server.requests[0].abandoned);
    });

    it('when aborted while it obeys Retry-After', async () => {
      server.script({ error: { status: 429, message: 'Wait.', headers: { 'retry-after': '3600' } } });
      const stopping = new AbortController();
      const failure = failureOf(ask({ signal: stopping.signal }));
      await eventually(() => server.requests.length > 0);
      setTimeout(() => stopping.abort(), 100);
      expect((await failure).name).to.equal('AbortError');
      expect(server.requests).to.have.length(1);
    });
  });
});
