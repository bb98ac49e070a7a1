import type { MeshClient } from '@nythronix/kit/service/mesh';
import type { Platform } from '@nythronix/kit/service/platform';
import { prepareSqlParsers } from '@nythronix/policy';
import type { Classification } from '@nythronix/proto/approval';
import { ExecInternalServiceDefinition } from '@nythronix/proto/exec';
import { classifyCommand } from './classifyPlan.ts';
import type { Policies } from './policies.ts';

/** Judges commands as they would be for an operator, who may probe every enrolled machine. */
export class CommandChecks {
  private readonly exec: MeshClient<typeof ExecInternalServiceDefinition>;
  private readonly policies: Policies;

  constructor({ mesh }: Platform, policies: Policies) {
    this.exec = mesh.client(ExecInternalServiceDefinition);
    this.policies = policies;
  }

  async check(organizationId: string, commands: string[]): Promise<Classification[]> {
    const tuning = await this.policies.inForce(organizationId);
    await Promise.all(commands.map(prepareSqlParsers));
    const classifications = commands.map((command) => classifyCommand(command, tuning));
    if (!classifications.some(mayProbe)) return classifications;
    // A count of no days holds only the machines.
    const { knownMachines } = await this.exec.countCommands({ days: 0 }, { organizationId });
    return classifications.map((plain, index) =>
      mayProbe(plain) ? classifyCommand(commands[index]!, { ...tuning, knownMachines }) : plain,
    );
  }
}

function mayProbe({ categories }: Classification): boolean {
  return categories.includes('network');
}
