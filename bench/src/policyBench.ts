import { classify } from '@nythronix/policy';
import { labelledCommands, score } from '../../policy/test/labelledCommands.ts';

const TIMED_PASSES = 10;

/** How fast and how well the classifier judges the labelled corpus. Scoring it first also warms the code up. */
export async function policyBench(): Promise<Record<string, number>> {
  const corpus = labelledCommands('corpus');
  const { wrongAutos, readsAutoPercent, categoriesPercent } = score(corpus);
  const passes = Array.from({ length: TIMED_PASSES }, () =>
    corpus.map(({ command }) => millisecondsToClassify(command)),
  );
  const times = passes.flat().toSorted((a, b) => a - b);
  return {
    classify_median_ms: times[Math.floor(times.length / 2)] ?? NaN,
    wrong_autos: wrongAutos.length,
    reads_auto_percent: readsAutoPercent,
    categories_percent: categoriesPercent,
  };
}

function millisecondsToClassify(command: string): number {
  const start = performance.now();
  classify(command);
  return performance.now() - start;
}
