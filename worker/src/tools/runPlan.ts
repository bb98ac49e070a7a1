import { Plan, RolloutPlan } from '@nythronix/proto/approval';
import { z } from 'zod';
import { flag, machineField, reasonField, seconds, targetOf } from './fields.ts';
import { throughGate } from './gate.ts';
import { defineTool } from './tool.ts';

// Models often write null for what they mean to leave out.
const optionalText = z.preprocess((value) => value ?? undefined, z.string().optional());

const step = z
  .object({
    run: optionalText.describe('A bash command line.'),
    undo: optionalText.describe('Reverses run.'),
    path: optionalText.describe('In place of run: a file to edit, or with content a new one.'),
    old_text: optionalText.describe('Occurs once in the file. Empty: append.'),
    new_text: optionalText,
    content: optionalText,
    sudo: z.preprocess((value) => value ?? undefined, flag.optional()),
  })
  .refine(
    ({ run, path, new_text, content }) => (run ? !path : Boolean(path) && (new_text ?? content) !== undefined),
    'give run, or path with new_text, or path with content',
  );

export const runPlan = defineTool({
  name: 'run_plan',
  description:
    'A whole fix on one approval card: steps in order, then apply, then check. On a failure the steps are undone ' +
    'and apply runs again. On many machines it starts with a canary.',
  schema: z.object({
    machine: machineField.describe('A name, or labels such as role=web.'),
    steps: z.array(step).min(1).max(20),
    apply: z.string().optional().describe('Puts the steps into effect, such as a reload.'),
    check: z.string().optional().describe('Must succeed afterwards.'),
    check_secs: seconds.optional(),
    timeout_secs: seconds.optional(),
    soak_secs: seconds.optional().describe('A pause between batches.'),
    reason: reasonField,
  }),
  run({ machine, steps, apply, check, reason, ...times }, context) {
    const plan = Plan.create({
      steps: steps.map(({ run, undo, path, old_text: oldText, new_text: newText, content, sudo }) => {
        if (run) return { run, undo };
        const isNew = content !== undefined && !oldText && !newText;
        return isNew ? { create: { path, content, sudo } } : { edit: { path, oldText, newText, sudo } };
      }),
      apply,
      check,
      checkSecs: times.check_secs,
    });
    const rollout = RolloutPlan.create({ soakSecs: times.soak_secs });
    return throughGate(
      { plan: () => ({ ...targetOf(machine), plan, reason, rollout, timeoutSecs: times.timeout_secs }) },
      context,
    );
  },
});
