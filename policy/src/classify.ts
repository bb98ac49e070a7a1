import type { Classification, ReadPlan, StageVerdict } from './classification.ts';
import { plainFormOf } from './editCommand.ts';
import { Examiner, type ExaminedCommand } from './examiner.ts';
import { checkLength } from './limits.ts';
import { categoriesOf, explain, explained, objection, type Objection } from './objection.ts';
import { judgeTuned } from './reads/judgeTuned.ts';
import { reason } from './reasons.ts';
import type { ParsedScript } from './shell/parseScript.ts';
import { directoryEnteredBy } from './shell/workingDirectory.ts';
import { type CompiledTuning, compileTuning, type Tuning } from './tuning.ts';

const ALL_READS = explained(reason('policy.all_reads'));
const KNOWN_READ = explained(reason('policy.known_read'));

/**
 * Decides whether a command may run unasked. It runs nothing, and looks at no machine.
 * @throws CommandLimitError if the command is too long or too deeply nested.
 */
export function classify(command: string, tuning?: Partial<Tuning>): Classification {
  checkLength(command);
  const compiled = compileTuning(tuning);
  const { script, examined } = new Examiner(compiled).examineScript(plainFormOf(command));
  const stages = examined.map(toStageVerdict);
  const objections = [...script.objections, ...examined.flatMap((stage) => stage.objections)];
  if (objections.length === 0) objections.push(...planObjections(script));

  if (objections.length === 0) {
    const read = {
      ...ALL_READS,
      stages,
      plan: toPlan(script),
      onlyConfined: script.commands.some((one) => needsConfinement(one, compiled)),
    };
    return { verdict: 'auto', categories: [], opaque: false, canStayRead: false, ...read };
  }
  return {
    verdict: objections.some(({ denied }) => denied) ? 'denied' : 'approval',
    categories: categoriesOf([...objections, ...stages]),
    ...explain(objections),
    opaque: objections.some(({ opaque }) => opaque),
    canStayRead: stages.length > 0 && objections.every(({ categories, denied }) => categories.length === 0 && !denied),
    unknownTargets: unknownTargetsOf(objections),
    stages,
  };
}

function unknownTargetsOf(objections: readonly Objection[]): string[] {
  const targets = objections.flatMap(({ unknownTarget }) => unknownTarget ?? []);
  return targets.length === objections.length ? [...new Set(targets)] : [];
}

function needsConfinement({ words }: ParsedScript['commands'][number], tuning: CompiledTuning): boolean {
  const { onlyReads, reader, contacts = [] } = judgeTuned(words, tuning);
  if (onlyReads && contacts.length > 0) return true;
  if (!onlyReads || !reader || tuning.isInRuleSet(reader.call.argv)) return false;
  const { call } = reader;
  return call.usages.some(({ onlyConfined }) =>
    typeof onlyConfined === 'function' ? onlyConfined(call) : onlyConfined,
  );
}

function toStageVerdict({ command: { text }, objections }: ExaminedCommand): StageVerdict {
  if (objections.length === 0) return { text, isRead: true, categories: [], ...KNOWN_READ };
  return { text, isRead: false, categories: categoriesOf(objections), ...explain(objections) };
}

const MAX_STAGES = 64;

function planObjections({ commands, pipelines }: ParsedScript): Objection[] {
  if (commands.length === 0) return [objection(reason('policy.empty'))];
  if (commands.length > MAX_STAGES) return [objection(reason('policy.too_many_stages', { limit: MAX_STAGES }))];

  // A plan fixes each stage's folder beforehand, so a stage may not run when the `cd` before it was skipped.
  const hasUncertainFolder = pipelines.some(({ runIf, commands: stages }, index) => {
    if (!stages.some((stage) => directoryEnteredBy(stage) !== undefined)) return false;
    if (stages.length > 1) return true;
    return runIf !== 'always' && pipelines.slice(index).some((later) => later.runIf !== 'success');
  });
  return hasUncertainFolder ? [objection(reason('policy.uncertain_folder'))] : [];
}

function toPlan({ pipelines }: ParsedScript): ReadPlan {
  const directories: string[] = [];
  return {
    pipelines: pipelines.map(({ runIf, commands }) => ({
      runIf,
      stages: commands.map((command) => {
        const { text, words, mergeStderr } = command;
        const stage = { text, words, mergeStderr, directories: [...directories] };
        const entered = directoryEnteredBy(command);
        if (entered !== undefined) directories.push(entered);
        return stage;
      }),
    })),
  };
}
