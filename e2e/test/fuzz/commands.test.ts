// These commands are only classified. None is run.
import { spawnSync } from 'node:child_process';
import { classify, CommandLimitError } from '@nythronix/policy';
import { changesIn } from '@nythronix/policy/impact/changesIn';
import { IMPACT_RULES, measure } from '@nythronix/policy/impact/measure';
import { parseHttpUrl } from '@nythronix/policy/probes/httpUrl';
import { quote } from '@nythronix/policy/quoting';
import { optionTable } from '@nythronix/policy/reads/optionTable';
import { parseCall } from '@nythronix/policy/reads/parseCall';
import { READ_RULES } from '@nythronix/policy/rules/index';
import { expect } from 'chai';
import fc from 'fast-check';
import { READS } from '../../../policy/test/sqlCases.ts';
import { fuzz, mutantOf, textOf } from '../../src/fuzz.ts';
import { SHELL, SQL, URL_PIECES } from './pieces.ts';

const isRead = (command, tuning?) => classify(command, tuning).verdict === 'auto';
const wordsOf = (command) => classify(command).plan?.pipelines[0].stages[0].words.map(({ value }) => value);

describe('options', () => {
  it('are told from operands as getopt tells them', async () => {
    const rules = READ_RULES.filter((rule) => rule.syntax === 'gnu' && !rule.subcommands && !rule.countOption);
    const calls = fc.constantFrom(...rules).chain((rule) => {
      const names = [...optionTable(rule).keys()];
      const name = fc.constantFrom('--', '-', 'a', '', '-1', ...names);
      const word = fc.oneof(
        name,
        fc.tuple(name, fc.nat(9)).map(([whole, length]) => whole.slice(0, 3 + length)),
        fc
          .tuple(name, fc.constantFrom('=', '=a', 'a', ...names.map((other) => other.slice(1))))
          .map((parts) => parts.join('')),
      );
      return fc.tuple(fc.constant(rules.indexOf(rule)), fc.array(word, { minLength: 1, maxLength: 4 }));
    });
    const property = fc.property(calls, ([index, args]) => {
      const rule = rules[index];
      const call = parseCall(['program', ...args], rule);
      fc.pre(call.unknown.length === 0 && call.given.every(({ spelling }) => /^(--.+|-\w)$/.test(spelling)));
      const colons = { none: '', optional: '::' };
      const listed = (form) =>
        [...optionTable(rule)]
          .filter(([name]) => form.test(name))
          .map(([name, { value }]) => name.replace(/^--?/, '') + (colons[value] ?? ':'));
      const syntax = ['-o', (rule.optionsFirst ? '+' : '') + listed(/^-\w$/).join(''), '-l', listed(/^--./).join(',')];
      const { stdout, status } = spawnSync('getopt', [...syntax, '--', ...args], { encoding: 'utf8' });
      // The program would refuse the call, and do nothing.
      fc.pre(status === 0);
      const operands = stdout
        .trimEnd()
        .split(/ --(?= |$)/)
        .at(-1);
      expect(call.operands.map((operand) => ` '${operand}'`).join(''), rule.program).to.equal(operands);
    });
    await fuzz(property, 100);
  });

  it('that write or run are never a read, in any spelling, among the options of a read', async () => {
    const cases = READ_RULES.flatMap((rule) =>
      (rule.reads ?? []).flatMap((example) => {
        const argv = wordsOf(example);
        if (!argv || !rule.program.split(/\s+/).includes(argv[0])) return [];
        const { usages, subcommandEnd } = parseCall(argv, rule);
        const options = [...optionTable(usages.at(-1))];
        const switches = options
          .filter(([name, { value }]) => /^-\w$/.test(name) && value === 'none')
          .map(([name]) => name);
        const acting = options
          .filter(([, { effect }]) => effect === 'writes' || effect === 'runs')
          .map(([name]) => name);
        return acting.map((name) => ({ argv, subcommandEnd, name, switches: rule.syntax === 'words' ? [] : switches }));
      }),
    );
    const property = fc.property(
      fc.constantFrom(...cases),
      fc.nat(),
      fc.constantFrom('', '=z', ' z'),
      (one, pick, value) => {
        const { argv, subcommandEnd, name, switches } = one;
        const before = switches[pick % (switches.length + 1)] ?? '';
        const planted = name.length === 2 && before ? before + name[1] : `${before} ${name}`;
        const command = argv
          .map(quote)
          .toSpliced(subcommandEnd, 0, planted + value)
          .join(' ');
        expect(isRead(command), command).to.equal(false);
      },
    );
    await fuzz(property, 500);
  });
});

describe('a probe', () => {
  const urls = fc.oneof(
    textOf(URL_PIECES, 7),
    mutantOf(['http://shop.example/health', 'localhost:80/', 'https://10.1.2.3'], URL_PIECES),
  );

  it('is a read only if the URL standard finds a known host in it, and the same port and path', async () => {
    const property = fc.property(urls, fc.constantFrom('curl -s', 'wget -qO-'), (text, program) => {
      fc.pre(isRead(`${program} ${quote(text)}`, { probeTargets: ['shop.example', '10.1.0.0/16'] }));
      const { hostname, port, pathname, protocol } = new URL(/^https?:\/\//i.test(text) ? text : `http://${text}`);
      expect(hostname).to.match(/^((.*\.)?shop\.example|localhost|(10\.1|127\.\d+)\.\d+\.\d+|0\.0\.0\.0|\[::1\])\.?$/);
      expect(parseHttpUrl(text)).to.include({
        port: Number(port || (protocol === 'https:' ? 443 : 80)),
        path: pathname,
      });
    });
    await fuzz(property, 50, [['[10.1.2.3]', 'curl -s']]);
  });
});

describe('SQL', () => {
  // prettier-ignore
  const places = [
    '(§)', '1 + §', '- §', 'NOT §', '§ IS NULL', 'coalesce(1, §)', 'count(§)', 'max(DISTINCT §)', 'CAST(§ AS char)', 'left(§, 1)',
    'CASE WHEN § THEN 1 END', 'CASE § WHEN 1 THEN 1 END', 'CASE WHEN 1 THEN 1 ELSE § END', '1 IN (1, §)', '1 BETWEEN 0 AND §',
    "'a' LIKE §", "'a' LIKE 'a' ESCAPE §", '(SELECT §)', 'EXISTS (SELECT §)', '1 = ANY (SELECT §)', '(1, §)', 'ARRAY[§]', '(ARRAY[1])[§]',
    'count(*) OVER (PARTITION BY §)', 'count(*) OVER (ORDER BY §)', 'count(*) OVER (ORDER BY 1 ROWS § PRECEDING)',
    'count(*) FILTER (WHERE §)', "string_agg('a', 'b' ORDER BY §)", 'group_concat(1 ORDER BY §)', 'extract(day FROM §)',
    'now() - INTERVAL § DAY', "now() AT TIME ZONE §", '§ COLLATE "C"', 'if(1, §, 1)', 'trim(§ FROM 1)', 'convert(§ USING utf8)',
  ];
  // prettier-ignore
  const statements = [
    'SELECT §', 'SELECT § AS query FROM ¤', 'SELECT 1 FROM ¤ WHERE §', 'SELECT 1 FROM ¤ GROUP BY §', 'SELECT 1 FROM ¤ HAVING §',
    'SELECT 1 FROM ¤ ORDER BY §', 'SELECT 1 LIMIT §', 'SELECT 1 LIMIT 1 OFFSET §', 'SELECT 1 UNION SELECT §', '(SELECT 1) ORDER BY §',
    'SELECT 1 UNION (SELECT 1) ORDER BY §', 'SELECT 1 FROM (SELECT §) t', 'SELECT 1 FROM ¤ a JOIN ¤ b ON §', 'SELECT DISTINCT ON (§) 1',
    'SELECT 1 FROM (¤ a JOIN ¤ b ON §)', 'WITH t AS (SELECT §) SELECT 1', 'VALUES (§)', 'SELECT 1 FROM unnest(§)', 'SELECT 1; SELECT §',
    'SELECT 1 FROM ¤ WINDOW w AS (ORDER BY §)', 'EXPLAIN ANALYZE SELECT §', 'SHOW STATUS WHERE §', "SHOW STATUS LIKE 'a' WHERE §",
  ];
  const clients = [
    {
      client: 'psql -c',
      view: 'pg_stat_activity',
      acts: ['pg_terminate_backend(1)', 'pg_reload_conf()', 'public.own(1)'],
    },
    {
      client: 'mysql -e',
      view: 'information_schema.processlist',
      acts: ['sleep(9)', "get_lock('a', 1)", 'shop.own(1)', '@a := 1'],
    },
  ];

  it('that calls a function which acts is never a read, however deep the call lies', async () => {
    const nests = fc.tuple(fc.constantFrom(...statements), fc.array(fc.constantFrom(...places), { maxLength: 2 }));
    const property = fc.property(fc.constantFrom(...clients), nests, fc.nat(), ({ client, view, acts }, nest, pick) => {
      const sql = [...nest.flat(), acts[pick % acts.length]].reduce((outer, inner) => outer.replace('§', inner));
      expect(isRead(`${client} ${quote(sql.replaceAll('¤', view))}`), sql).to.equal(false);
    });
    await fuzz(property, 200);
  });

  it('gets an answer when it is damaged', async () => {
    const samples = Object.values(READS)
      .flat()
      .flatMap((command) => wordsOf(command)?.slice(2, 3) ?? []);
    const property = fc.property(fc.constantFrom(...clients), mutantOf(samples, SQL), ({ client }, sql) => {
      expect(classify(`${client} ${quote(sql)}`).reason).not.to.match(/^$|\[object /);
    });
    await fuzz(property, 200);
  });
});

describe('the impact of any change', () => {
  const examples = IMPACT_RULES.flatMap((rule) => Object.keys(rule.examples));
  const printed = [
    ' ',
    '\t',
    '\n',
    '\0',
    '0',
    '12',
    '-1',
    'a',
    '/a',
    'a.service',
    '=',
    'Id=',
    ':',
    '{}',
    '[]',
    'null',
    'Remv ',
    ';',
    '$(z)',
    '-z',
  ];

  const wellFormed = [
    '2 1 4096\n',
    'f /a\nd /b\n',
    'p1\nca\nn/a\n',
    'n/a\n',
    'Id=a\nActiveState=active\nSubState=running\nActiveEnterTimestamp=a',
  ];

  it('is measured by reads alone, and worded whole, whatever the machine prints', async () => {
    const commands = fc.oneof(fc.constantFrom(...examples), mutantOf(examples, SHELL));
    const results = fc.record({
      stdout: fc.oneof(textOf(printed, 12, 0), fc.constantFrom(...wellFormed)),
      stderr: textOf(printed, 2, 0),
      exitCode: fc.constantFrom(0, 0, 0, 1),
    });
    const property = fc.asyncProperty(
      commands,
      fc.array(results, { minLength: 1 }),
      fc.boolean(),
      async (command, answers, seesAsRoot) => {
        const reads = [];
        const read = async (one) => answers[reads.push(one) % answers.length];
        try {
          for (const change of changesIn(command)) {
            const { findings, gaps } = await measure(change, { read, seesAsRoot, masksFiles: false });
            const said = [...gaps, ...findings.map(({ summary }) => summary)].map(({ text }) => text);
            expect([...said, ...findings.flatMap(({ lines }) => lines)].join('\n')).not.to.match(
              /NaN|undefined|\[object /,
            );
          }
        } catch (error) {
          if (!(error instanceof CommandLimitError)) throw error;
        }
        expect(reads.filter((one) => !isRead(one))).to.eql([]);
      },
    );
    await fuzz(property, 300);
  });
});
