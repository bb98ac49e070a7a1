import { hasCode, invalid } from '@nythronix/kit/common/errors';
import { phrase } from '@nythronix/kit/common/phrase';
import { buildEditCommand, buildUndoCommand, type EditPlan, quote } from '@nythronix/policy/fileEdit';
import { MAX_COMMAND_BYTES } from '@nythronix/policy/limits';
import { replaceText } from '@nythronix/policy/replaceText';
import { Guard, Plan as StepPlan } from '@nythronix/proto/approval';
import { z } from 'zod';
import { describeExecution } from './describeExecution.ts';
import { flag, machineField, reasonField, seconds, targetOf } from './fields.ts';
import { execute, type Plan, throughGate } from './gate.ts';
import { defineTool, type ToolContext } from './tool.ts';

const schema = z.object({
  machine: machineField.describe('A name, or labels such as role=web.'),
  path: z
    .string()
    .trim()
    .refine((path) => /^\/\P{Cc}+$/u.test(path), 'it must be an absolute path'),
  old_text: z.string().describe('Text that occurs exactly once in the file. Empty: add new_text at the end.'),
  new_text: z.string(),
  reason: reasonField,
  sudo: flag.optional().describe('Write the file as root.'),
  check: z.string().optional().describe('A command such as nginx -t. If it fails, the edit is undone.'),
  check_secs: seconds.optional(),
});
type Input = z.infer<typeof schema>;

export const editFile = defineTool({
  name: 'edit_file',
  description: 'Replaces text in a file, once a person has approved the diff.',
  schema,
  run: (input, context) => throughGate({ plan: () => proposeEdit(input, context) }, context),
});

async function proposeEdit(input: Input, context: ToolContext): Promise<Plan> {
  const { machine, path, reason, check, sudo = false } = input;
  const target = targetOf(machine);
  if ('selector' in target) {
    const edit = { path, oldText: input.old_text, newText: input.new_text, sudo };
    return { ...target, reason, plan: StepPlan.create({ steps: [{ edit }], check, checkSecs: input.check_secs }) };
  }
  const { sha256, content } = await readFile(input, context);
  const change = replaceText(content, input.old_text, input.new_text, (problem) =>
    invalid('tool.cannot_edit', phrase(`plan.cannot_edit/${problem}`)),
  );
  const plan: EditPlan = { path, sha256, sudo, ...change };
  const command = buildEditCommand(plan);
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
    throw invalid('tool.cannot_edit', `An edit holds at most ${MAX_COMMAND_BYTES / 1024} KiB. Make smaller ones.`);
  }
  const guard = check?.trim()
    ? Guard.create({ check, checkSecs: input.check_secs, rollback: buildUndoCommand(plan) })
    : undefined;
  return { machine, command, reason, guard };
}

/** The machine takes the checksum, since the content that arrives here has its secrets masked. */
async function readFile({ machine, path }: Input, context: ToolContext): Promise<{ sha256: string; content: string }> {
  const command = `sha256sum ${quote(path)} && cat ${quote(path)}`;
  const request = { requestId: context.requestId('read'), machine, command, reason: 'To prepare an edit.' };
  const execution = await execute(request, context).catch((error: unknown) => {
    if (!hasCode(error, 'approval.required')) throw error;
    throw invalid('tool.cannot_edit', 'This file may hold a secret, so a diff cannot show it. Use run_command.');
  });
  const { outcome } = execution;
  if (outcome?.truncated) throw invalid('tool.cannot_edit', 'The file is too large to edit. Use run_command.');
  const [, sha256, content = ''] =
    /^\\?(\w{64}) [^\n]*\n(.*)$/s.exec(Buffer.from(outcome?.stdout ?? []).toString()) ?? [];
  if (sha256 && outcome?.exitCode === 0) return { sha256, content };
  throw invalid('tool.cannot_edit', `The file could not be read. ${describeExecution(execution).text}`);
}
