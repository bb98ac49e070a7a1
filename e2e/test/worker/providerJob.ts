import { callTool, runCommand, type ScriptedModel } from '@nythronix/e2e/scriptedModel';
import { cardCountOf, type TestChannel } from '@nythronix/e2e/TestChannel';
import { expect } from 'chai';
import { pathFor, read } from './support.ts';

/** A window that the job's reads fill about twice. */
export const SMALL_WINDOW = { context_tokens: 20_000, first_retry_secs: 0.01 };
const READS = 6;

/**
 * The main job at its hardest: a read, then a change whose card outlives the worker while a person speaks, then more
 * reads than the window holds. `restart` is called while the card waits.
 */
export async function runLongJob(model: ScriptedModel, channel: TestChannel, restart: () => Promise<unknown>) {
  const path = pathFor('');
  const logs = Array.from({ length: READS }, (_, n) => pathFor(`a line of log ${n}\n`.repeat(800)));
  model.windowBytes = SMALL_WINDOW.context_tokens * 3;
  model.script(
    { text: 'Looking.', calls: [...runCommand('web-1', 'uname').calls!, ...callTool('list_machines', {}).calls!] },
    runCommand('web-1', `echo x >> ${path}`),
    ...logs.map((log) => runCommand('web-1', `cat ${log}`)),
    callTool('list_machines', {}),
    'All is well.',
  );

  const taskId = await channel.send('Why is the disk full?');
  const card = await channel.nextCard().catch((cause) => {
    throw new Error(`No card came. Refused: ${model.refusals.join('; ')}`, { cause });
  });
  await channel.send('Look at the logs too.');
  await restart();
  await channel.approve(card);
  const { answer, messages } = await channel.ending(taskId);

  expect(answer).to.equal('All is well.');
  // A worker that has not been told its API learns it from one refusal after each start.
  const requests = model.requests.filter(({ path }) => path === model.requests.at(-1)!.path);
  expect(model.requests.length - requests.length).to.be.at.most(2);
  expect(model.refusals.filter((refusal) => !refusal.includes('use /v1/responses'))).to.deep.equal([]);
  expect([read(path), cardCountOf(messages)]).to.deep.equal(['x\n', 1]);
  const texts = requests.at(-1)!.messages.map(({ content }) => content);
  expect(texts.join())
    .to.include('Why is the disk full?')
    .and.include('Look at the logs too.')
    .and.include('bytes left out');
  const counts = requests.map(({ reasoningCount }) => reasoningCount);
  expect(counts.slice(0, 4), 'reasoning that came back, across the restart too').to.deep.equal([0, 1, 2, 3]);
  expect(counts.at(-1), 'reasoning that came back after the cut').to.be.above(0);
}
