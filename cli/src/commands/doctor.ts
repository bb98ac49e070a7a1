import type { Command } from 'commander';
import type { Cli } from '../cli.ts';
import { diagnose } from '../diagnose.ts';
import { indented } from '../display/text.ts';

export function addDoctorCommand(program: Command, cli: Cli): void {
  program
    .command('doctor')
    .description('Check services, certificates, the supervisor, agents and models, and say what to do')
    .action(async () => {
      const checks = await diagnose(cli);
      const healthy = checks.every((check) => !check.advice);
      const lines = checks.map(({ name, finding, advice }) =>
        advice ? `FAIL  ${name}: ${finding}\n${indented(advice, '      ')}` : `ok    ${name}: ${finding}`,
      );
      const json = { healthy, checks: checks.map((check) => ({ ...check, ok: !check.advice })) };
      cli.printValue(json, () => lines.join('\n'));
      if (!healthy) process.exitCode = 1;
    });
}
