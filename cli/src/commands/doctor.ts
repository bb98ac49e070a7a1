import type { Command } from 'commander';
import type { Cli } from '../cli.ts';
import { diagnose } from '../diagnose.ts';
import { indented } from '../display/text.ts';

export function addDoctorCommand(program: Command, cli: Cli): void {
  program
    .command('doctor')
    .description('Check services, stores, certificates, the supervisor, agents and models, and say what to do')
    .option('--no-model', "skip each worker's trial tool call, which costs tokens")
    .action(async ({ model }: { model: boolean }) => {
      const checks = await diagnose(cli, { triesModels: model });
      const healthy = checks.every((check) => !check.advice);
      const lines = checks.map(({ name, finding, advice }) =>
        advice ? `FAIL  ${name}: ${finding}\n${indented(advice, '      ')}` : `ok    ${name}: ${finding}`,
      );
      const json = { healthy, checks: checks.map((check) => ({ ...check, ok: !check.advice })) };
      cli.printValue(json, () => lines.join('\n'));
      if (!healthy) process.exitCode = 1;
    });
}
