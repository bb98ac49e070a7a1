import { sharedMesh } from '@nythronix/e2e/mesh';
import { callTool, runCommand, type ScriptedModel, type ScriptedReply } from '@nythronix/e2e/scriptedModel';
import { cardCountOf, type TestChannel } from '@nythronix/e2e/TestChannel';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { WorkerServiceDefinition } from '@nythronix/proto/chat';
import { expect } from 'chai';
import { channelWith, echo, pathFor } from './support.ts';

const MAX_STEPS = 8;
const MAX_TOKENS = 500_000;

// The scripted model refuses a history that a strict provider would, so each recovery also proves a sound history.
describe('a worker whose model misbehaves', () => {
  let organization: TestOrganization;
  let model: ScriptedModel;
  let channel: TestChannel;

  before(async () => {
    organization = await (await sharedMesh()).newOrganization();
    organization.setProfile({ first_retry_secs: 0.01, task_max_steps: MAX_STEPS, task_max_tokens: MAX_TOKENS });
    model = organization.model;
    await Promise.all([organization.addMachine({ name: 'web-1' }), organization.addWorker()]);
  });
  beforeEach(async () => {
    model.reset();
    channel = await channelWith(organization, 'ops');
  });

  async function failure() {
    const { task, answer } = await channel.ask('Look.');
    expect(task.state).to.equal('TASK_STATE_FAILED');
    return answer;
  }

  it('answers each of many parallel calls, however broken, in order', async () => {
    const good = { machine: 'web-1', command: 'echo fine', reason: 'To see.' };
    const calls: [string, object | string, string][] = [
      ['run_command', '{"machine": "web-1", "comm', 'not a valid JSON object'],
      ['run_command', '["web-1"]', 'not a valid JSON object'],
      ['run_command', '', 'Wrong arguments for run_command. machine'],
      ['run_command', { ...good, command: '' }, 'command is required'],
      ['run_command', { ...good, machine: 'web-9' }, 'web-9'],
      ['run_command', { ...good, machine: 'role=none' }, 'role=none'],
      ['functions.reboot now', {}, 'There is no tool functions_reboot_now. The tools are: run_command'],
      ['read_output', { id: 'nothing' }, 'Error: '],
      ['list_machines', '', 'web-1: online'],
      ['run_command', { ...good, timeout_secs: '5', check: null, invented: true }, '\nfine'],
    ];
    const ids = [null, null, 'same', 'same'];
    model.script({ calls: calls.map(([name, input], n) => ({ name, arguments: input, id: ids[n] })) }, 'Recovered.');

    expect((await channel.ask('Look.')).answer).to.equal('Recovered.');
    for (const [n, [, , result]] of calls.entries()) expect(model.requests[1].toolResults[n]).to.include(result);
  });

  it('gives reasoning back with the call that it led to', async () => {
    model.script({ ...runCommand('web-1', 'uname'), fields: { reasoning_content: 'Hmm.' } }, 'Linux.');
    await channel.ask('Look.');
    expect(model.requests[1].messages[2]).to.include({ role: 'assistant', reasoning_content: 'Hmm.' });
  });

  const change = runCommand('web-1', 'touch /nonexistent/file');
  const flaws: Record<string, [ScriptedReply, string]> = {
    'an empty reply': [{ text: ' \n' }, 'empty replies'],
    'a reply cut by length': [{ ...change, finishReason: 'length' }, 'Raise max_tokens'],
    'a filtered reply': [{ text: 'It was', finishReason: 'content_filter' }, 'content filter'],
    'a tool call written as text': [
      { text: `\`\`\`json\n${JSON.stringify(change.calls![0])}\n\`\`\`` },
      'tool calls as text',
    ],
    'a cut stream': [{ ...change, breakStream: 'end' }, 'broke off'],
    'a 429': [{ error: { status: 429, message: 'Slow down.' } }, 'Slow down.'],
    'a 500': [{ error: { status: 500, message: 'Out of order.' } }, 'Out of order.'],
    'an overflow': [{ error: { status: 400, message: 'ContextWindowExceededError' } }, 'Set context_tokens'],
  };
  for (const [name, [reply, cause]] of Object.entries(flaws)) {
    it(`recovers from ${name}, and names the cause if it goes on`, async () => {
      model.script(reply, 'Recovered.');
      expect((await channel.ask('Look.')).answer).to.equal('Recovered.');

      model.reset();
      model.otherwise = reply;
      expect(await failure()).to.include(cause);
      expect(model.requests.length).to.be.within(3, 5);
      expect(cardCountOf(await channel.messages())).to.equal(0);
    });
  }

  it('shrinks its prompt until it fits a window that is smaller than it was told', async () => {
    const tooLong = { error: { status: 400, message: 'Too long.', code: 'context_length_exceeded' } };
    model.script(runCommand('web-1', `cat ${pathFor('a line of the log\n'.repeat(800))}`));
    model.otherwise = ({ raw }) => (raw.length > model.requests[0].raw.length + 3000 ? tooLong : 'It fits.');
    expect((await channel.ask('Look.')).answer).to.equal('It fits.');
  });

  it('says so when its key is refused, without the key', async () => {
    model.script({ error: { status: 401, message: `Incorrect API key provided: ${model.apiKey}.` } });
    expect(await failure())
      .to.include('Check LITELLM_API_KEY')
      .and.not.include(model.apiKey);
    expect(model.requests).to.have.length(1);
  });

  it('sees the ends of a large output, and can search and page the rest', async () => {
    const lines = Array.from({ length: 5000 }, (_, n) =>
      n === 2499 ? 'the NEEDLE is here' : `line ${n + 1} of the log`,
    );
    const readOutput =
      (input: object) =>
      ({ toolResults }) =>
        callTool('read_output', { id: /Id: (\S+)/.exec(toolResults[0])![1], ...input });
    model.script(
      runCommand('web-1', `cat ${pathFor(lines.join('\n'))}`),
      readOutput({ search: 'needle' }),
      readOutput({ from_line: 3000 }),
      'Found.',
    );
    await channel.ask('Look.');

    const [ends, found, page] = model.requests[3].toolResults;
    expect(ends).to.include('line 1 of').and.include('line 5000 of').and.not.include('NEEDLE');
    expect(found).to.equal('2500: the NEEDLE is here\n(The end; 5000 lines in all.)');
    expect(page).to.match(/^3000: line 3000 of.*Go on with from_line 3\d+, of 5000/s);
  });

  it('survives a file of 25 MB in one line', async () => {
    model.script(runCommand('web-1', `cat ${pathFor('. '.repeat(12_500_000))}`), 'Large.', 'Next.');
    await channel.ask('Look.');
    expect(model.requests[1].last).to.include('passed the cap').and.have.length.below(17_000);
    expect((await channel.ask('And now?')).answer).to.equal('Next.');
  });

  it('sees the whole of a question that fits in half the prompt', async () => {
    const question = 'a pasted line\n'.repeat(5000).trim();
    model.script('Seen.');
    await channel.ask(question);
    expect(model.requests[0].last.endsWith(question)).to.equal(true);
  });

  it('sees the ends of a long message, and can search the rest', async () => {
    const filler = 'a pasted line\n'.repeat(5000);
    model.script(({ last }) => callTool('read_output', { id: /message-\d+/.exec(last)![0], search: 'needle' }), echo);
    expect((await channel.ask(`${filler}the needle\n${filler}`)).answer).to.include('5001: the needle');
  });

  it('warns a model that repeats itself, and then stops it', async () => {
    model.otherwise = () => runCommand('web-1', 'uname', `Attempt ${model.requests.length}.`);
    expect(await failure()).to.include('kept repeating');
    expect(model.requests.at(-1)?.toolResults.filter((result) => result.includes('Linux'))).to.have.length(3);
    expect(model.requests.at(-1)?.last).to.include('same call 4 times');
  });

  it('stops at its limit of steps', async () => {
    model.otherwise = () => callTool('list_machines', { selector: `n=${model.requests.length}` });
    expect(await failure()).to.include(`limit of ${MAX_STEPS} steps`);
    expect(model.requests).to.have.length(MAX_STEPS);
  });

  it('stops at its limit of tokens', async () => {
    model.script({ ...callTool('list_machines', {}), usage: { promptTokens: MAX_TOKENS, completionTokens: 1 } });
    expect(await failure()).to.include(`limit of ${MAX_TOKENS} tokens`);
  });

  it('counts a reply that broke off, and checks its limits before it tries again', async () => {
    const usage = { promptTokens: MAX_TOKENS - 2, completionTokens: 1 };
    model.script({ ...callTool('list_machines', {}), usage }, { text: 'Half', breakStream: 'end' }, 'Too late.');
    expect(await failure()).to.include(`limit of ${MAX_TOKENS} tokens`);
  });

  it('counts tokens for the task and the worker, and checks the daily cap before each call', async () => {
    const workers = organization.owner.client(WorkerServiceDefinition);
    const usedSoFar = async () => {
      const { days } = await workers.getTokenUse({ worker: 'ops', days: 2 });
      return days.reduce((sum, { tokenUse }) => sum + tokenUse!.promptTokens + tokenUse!.completionTokens, 0);
    };
    const used = await usedSoFar();
    const usage = { promptTokens: 90_000, completionTokens: 10_000, cachedTokens: 800 };
    await workers.updateWorker({ worker: 'ops', settings: { dailyTokenCap: used + 100_000 } });
    model.script({ ...callTool('list_machines', {}), usage });

    const { task, answer } = await channel.ask('Look.');

    expect(answer).to.match(/cap/);
    expect(model.requests).to.have.length(1);
    expect(task.tokenUse).to.deep.equal(usage);
    expect(await usedSoFar()).to.be.at.least(used + 100_000);
  });
});
