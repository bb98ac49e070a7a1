import { expect } from 'chai';
import { classify, resolveStage } from '../src/index.ts';
import { list } from '../src/list.ts';
import { localSystem } from '../src/localSystem.ts';
import { optionTable } from '../src/reads/optionTable.ts';
import type { Usage } from '../src/reads/rule.ts';
import { READ_RULES } from '../src/rules/index.ts';

function usagesOf(usage: Usage): Usage[] {
  return [usage, ...Object.values(usage.subcommands ?? {}).flatMap(usagesOf)];
}

describe('the read rules', () => {
  for (const rule of READ_RULES) {
    it(`judge the examples of ${list(rule.program).join(', ')} as they say`, () => {
      const expected = [
        ...rule.reads.map((command) => `${command} => auto `),
        ...Object.entries(rule.asks ?? {}).map(
          ([command, categories]) => `${command} => approval ${categories.join()}`,
        ),
      ];
      const actual = [...rule.reads, ...Object.keys(rule.asks ?? {})].map((command) => {
        const { verdict, categories } = classify(command);
        return `${command} => ${verdict} ${categories.join()}`;
      });

      expect(rule.reads).not.to.be.empty;
      expect(actual).to.deep.equal(expected);
    });
  }

  it('run top without a terminal, and once unless it is given a count', async () => {
    const system = localSystem({ cwd: '/', home: '/', run: () => Promise.reject(new Error('Nothing runs.')) });
    const expected = { 'top -u root': 'top -b -n 1 -u root', 'top -n 3': 'top -b -n 3', 'top -bn2': 'top -bn2' };
    for (const [command, argv] of Object.entries(expected)) {
      const [stage] = classify(command).plan.pipelines[0].stages;
      expect(await resolveStage(stage, system)).to.deep.include({ argv: argv.split(' ') });
    }
  });

  it('give each program one rule', () => {
    const programs = READ_RULES.flatMap((rule) => list(rule.program));

    expect(programs.filter((program, index) => programs.indexOf(program) !== index)).to.be.empty;
  });

  it('name only options that they list', () => {
    const unlisted = READ_RULES.flatMap((rule) => {
      const usages = usagesOf(rule);
      const listed = new Set(usages.flatMap((usage) => [...optionTable(usage).keys()]));
      const named = usages.flatMap((usage) => [...list(usage.needsOneOf), ...Object.keys(usage.values ?? {})]);
      return named.filter((name) => !listed.has(name)).map((name) => `${rule.program} ${name}`);
    });

    expect(unlisted).to.be.empty;
  });
});
