import { allPages } from '@nythronix/kit/common/allPages';
import type { Machine } from '@nythronix/proto/exec';
import { z } from 'zod';
import type { Caller, ControlPlane } from '../controlPlane.ts';
import { formatMachine } from '../prompt/background.ts';
import { defineTool } from './tool.ts';

const MAX_DETAILED_MACHINES = 50;

export const listMachines = defineTool({
  name: 'list_machines',
  description: 'Lists the machines, with their labels and the user that commands run as.',
  schema: z.object({ selector: z.string().optional().describe('Labels to match, such as role=web,env=prod.') }),
  onlyReads: () => true,
  async run({ selector }, { plane, caller }) {
    return { text: await describeMachines(plane, caller, selector) };
  },
});

export async function describeMachines(plane: ControlPlane, caller: Caller, selector?: string): Promise<string> {
  const pages = await allPages((page) => caller.call(plane.machines.listMachines, { selector, ...page }));
  const machines = pages.flatMap((page) => page.machines);
  if (machines.length === 0) return 'No machine matches.';
  return machines.length > MAX_DETAILED_MACHINES ? overview(machines) : machines.map(formatMachine).join('\n');
}

function overview(machines: Machine[]): string {
  const counts = new Map<string, number>();
  for (const label of machines.flatMap(({ labels }) => Object.entries(labels).map((pair) => pair.join('=')))) {
    counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  return [
    `${machines.length} machines. Give a selector to see details.`,
    `Labels: ${[...counts].map(([label, count]) => `${label} (${count})`).join(', ')}`,
    `Names: ${machines.map(({ name, online }) => (online ? name : `${name} (offline)`)).join(', ')}`,
  ].join('\n');
}
