import { allPages } from '@nythronix/kit/common/allPages';
import { invalid } from '@nythronix/kit/common/errors';
import type { Runbook } from '@nythronix/proto/exec';
import { z } from 'zod';
import { targetOf } from './fields.ts';
import { throughGate } from './gate.ts';
import { defineTool } from './tool.ts';

export const runbookTool = defineTool({
  name: 'runbook',
  description: "The team's saved fixes. No arguments: lists them. A name: shows one. With a machine too: proposes it.",
  schema: z.object({
    name: z.string().trim().optional(),
    machine: z.string().trim().optional(),
    values: z.array(z.string()).optional().describe('Each as parameter=value.'),
    reason: z.string().trim().optional(),
  }),
  onlyReads: ({ machine }) => !machine,
  async run({ name, machine, values = [], reason }, context) {
    if (machine) {
      if (!name || !reason)
        throw invalid('tool.invalid_arguments', 'To propose a runbook, give its name and a reason.');
      const pairs = values
        .map((pair) => pair.split(/=(.*)/s, 2))
        .map(([key = '', value = '']) => [key, value] as const);
      const runbook = { runbook: name, version: 0, values: Object.fromEntries(pairs) };
      return throughGate({ plan: () => ({ ...targetOf(machine), runbook, reason }) }, context);
    }
    const pages = await allPages((page) => context.caller.call(context.plane.runbooks.listRunbooks, page));
    const runbooks = pages.flatMap((page) => page.runbooks);
    const named = runbooks.find((runbook) => runbook.name.toLowerCase() === name?.toLowerCase());
    return { text: named?.file ?? (runbooks.map(lineOf).join('\n') || 'There are no runbooks.') };
  },
});

function lineOf({ name, parameters, description }: Runbook): string {
  return `${name}(${parameters.map((parameter) => parameter.name).join(', ')}) ${description.slice(0, 200)}`.trim();
}
