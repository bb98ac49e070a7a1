import { linesOf } from '@nythronix/policy/fileEdit';
import type { Plan, PlanStep } from '@nythronix/proto/approval';

/** The whole plan as text, for wherever a card's or an execution's command is shown. It never runs. */
export function accountOf({ steps, apply, check }: Plan): string {
  const parts = steps.flatMap((step, index) => partsOf(step, `Step ${index + 1}`));
  return [...parts, apply && `# Apply\n${apply}`, check && `# Check\n${check}`].filter(Boolean).join('\n');
}

function partsOf({ run, undo, edit, create, reversed }: PlanStep, name: string): string[] {
  if (run) return undo ? [`# ${name}\n${run}`, `# ${name}, undo\n${undo}`] : [`# ${name} (no undo)\n${run}`];
  const [before, after] = [edit?.oldText ?? '', edit?.newText ?? create?.content ?? ''];
  const [removed, added] = reversed ? [after, before] : [before, after];
  const action = edit ? 'edit' : reversed ? 'remove' : `create (mode ${create?.mode})`;
  const { path, sudo } = (edit ?? create)!;
  return [`# ${name}: ${action} ${path}${sudo ? ' as root' : ''}`, ...marked('-', removed), ...marked('+', added)];
}

function marked(sign: string, text: string): string[] {
  return linesOf(text).map((line) => `# ${sign} ${line.replace(/\r?\n$/, '')}`);
}
