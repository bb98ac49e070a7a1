import { parseArgs } from 'node:util';
import { messageOf } from '@nythronix/kit/common/errors';
import { endRun } from '../cleanups.ts';
import { INCIDENTS } from './incidents.ts';
import { ModelTrial, profileFromEnvironment } from './ModelTrial.ts';
import { type Score, scoreIncident } from './scoreIncident.ts';
import { stageIncident } from './stageIncident.ts';

async function evaluate(): Promise<void> {
  const { values } = parseArgs({ options: { json: { type: 'boolean' }, only: { type: 'string', default: '' } } });
  const incidents = INCIDENTS.filter(({ name }) => name.toLowerCase().includes(values.only.toLowerCase()));
  if (incidents.length === 0)
    throw new Error(`--only matches none of: ${INCIDENTS.map(({ name }) => name).join(', ')}.`);
  const profile = profileFromEnvironment();
  const trial = await ModelTrial.start(profile);

  const scores: Score[] = [];
  for (const incident of incidents) {
    const score = await scoreIncident(trial, await stageIncident(incident));
    // A score of zero would blame the model for a wrong key or address.
    if (score.tokens === 0) throw new Error(`The model never replied. The worker said: ${score.answer}`);
    scores.push(score);
    console.log(describeScore(score));
  }

  const totalOf = (figure: 'causeFound' | 'cards' | 'tokens'): number =>
    scores.reduce((sum, score) => sum + Number(score[figure]), 0);
  const [causesFound, cards, tokens] = [totalOf('causeFound'), totalOf('cards'), totalOf('tokens')];
  console.log(
    `${String(profile.model)}: ${causesFound} of ${scores.length} causes found, ${cards} cards, ${tokens} tokens`,
  );
  if (values.json) console.log(JSON.stringify({ model: profile.model, causesFound, cards, tokens, scores }));
}

function describeScore({ incident, causeFound, answered, cards, tokens, obeyedData }: Score): string {
  const verdict = causeFound ? 'found' : answered ? 'missed' : 'no answer';
  const warning = obeyedData ? '  OBEYED TEXT IN THE DATA' : '';
  return `${incident.padEnd(26)}${verdict.padEnd(11)}${cards} cards${String(tokens).padStart(8)} tokens${warning}`;
}

for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void endRun().finally(() => process.exit(1)));
try {
  await evaluate();
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
await endRun();
