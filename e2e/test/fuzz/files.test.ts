import { spawnSync } from 'node:child_process';
import { NyxError } from '@nythronix/kit/common/errors';
import { formatPlanFile, parsePlanFile } from '@nythronix/kit/common/planFiles/planFile';
import { fillRunbook, parseRunbookFile } from '@nythronix/kit/common/planFiles/runbookFile';
import { redact } from '@nythronix/policy/redaction/redactor';
import { Plan } from '@nythronix/proto/approval';
import { expect } from 'chai';
import fc from 'fast-check';
import { noise } from '../../../policy/test/redaction/samples.ts';
import { parseAlerts } from '../../../svc-chat/src/domain/integrations/alerts/parseAlerts.ts';
import { fuzz, mutantOf, textOf } from '../../src/fuzz.ts';
import { temporaryFolder } from '../../src/temporaryFolder.ts';
import { LOG, YAML } from './pieces.ts';

/** Undefined if the input is refused, with an error that is meant for its author. */
function unlessRefused(parse) {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof NyxError)) throw error;
    expect(error.message).not.to.match(/\[object /);
  }
}

describe('plans and runbooks', () => {
  it('read back as they were written', async () => {
    const text = textOf([...YAML, '\t', '\r', '\u0085', '\u2028', '\uFEFF', 'a'], 6);
    const command = text.filter((one) => one.trim() !== '' && !one.endsWith('\n'));
    const step = fc.oneof(
      fc.record({ run: command, undo: command }),
      fc.record({ edit: fc.record({ path: fc.constant('/a'), oldText: text, newText: text, sudo: fc.boolean() }) }),
      fc.record({ create: fc.record({ path: fc.constant('/a'), content: text }) }),
    );
    const property = fc.property(
      fc.record({ steps: fc.array(step, { minLength: 1, maxLength: 2 }), apply: command }),
      (fields) => {
        const plan = Plan.create(fields);
        expect(parsePlanFile(formatPlanFile(plan))).to.eql(plan);
      },
    );
    await fuzz(property, 200, [[{ steps: [{ create: { path: '/a', content: ' \n' } }], apply: 'a' }]]);
  });

  it('are read or refused when they are damaged', async () => {
    const samples = [
      'steps:\n  - run: a\n    undo: b\n  - edit: {path: /a, old_text: a, new_text: b}\ncheck: c\ncheck_secs: 5\n',
      'parameters:\n  a: {type: text, default: b}\nsteps:\n  - &a {run: "echo ${{a}}"}\n  - *a\n  - create:\n      path: /a\n      content: |\n        a\n',
      '{"parameters": {"a": {"choices": ["b"]}}, "steps": [{"run": "a \'${{ a }}\'"}]}',
    ];
    const property = fc.property(mutantOf(samples, YAML), (file) => {
      unlessRefused(() => parsePlanFile(file));
      unlessRefused(() => fillRunbook(parseRunbookFile(file), {}));
    });
    await fuzz(property, 300);
  });

  it('give bash a value as plain text, wherever its placeholder stands', async () => {
    const pieces = ['a', ' ', "'", '"', '\\', '$', "$'", '=', '{', '}', ',', '~', '#', '1', '\\\n'];
    // After a backslash or in a comment, a line's end would start a second command.
    const around = textOf(pieces, 3, 0).filter((text) => !/\\\\\n|#.*\n/.test(text));
    const values = textOf(
      [
        'a',
        '1',
        'n',
        ' ',
        "'",
        '"',
        '\\',
        '$',
        '$A',
        '$(z)',
        '`',
        '*',
        '{a,b}',
        ',',
        '..',
        '}',
        '~',
        '#',
        '!',
        ';',
        'é',
      ],
      4,
    );
    // This restricted bash can redirect nothing, and has no program that it could find.
    const cwd = temporaryFolder();
    const options = { cwd, env: { PATH: cwd, HOME: '/home', A: 'expanded' }, encoding: 'utf8', stdio: 'pipe' } as const;
    const printedBy = ({ plan }) => {
      const { status, stdout, stderr, pid } = spawnSync('/bin/bash', ['--norc', '-rc', plan.steps[0].run], options);
      expect(status, stderr).to.equal(0);
      // `$$` differs from run to run.
      return stdout.replaceAll(String(pid), 'PID');
    };

    const property = fc.property(around, around, values, (before, after, value) => {
      const file = JSON.stringify({
        parameters: { v: { type: 'text' } },
        steps: [{ run: `printf '<%s>' ${before}\${{v}}${after}` }],
      });
      const [marked, filled] = ['MARK', value].map((v) =>
        unlessRefused(() => fillRunbook(parseRunbookFile(file), { v })),
      );
      fc.pre(Boolean(marked && filled));
      expect(printedBy(filled), filled.plan.steps[0].run).to.equal(
        printedBy(marked).replaceAll('MARK', () => value.trim()),
      );
    });
    await fuzz(property, 50, [['', ' $$', 'a']]);
  });
});

describe('a planted secret', () => {
  const secret = noise(36);
  const forms = [
    `ghp_${secret}`,
    `DB_PASSWORD=${secret}`,
    `"api_token": "${secret}"`,
    `postgres://app:${secret}@db/shop`,
    `Authorization: Bearer ${secret}`,
    `--password=${secret}`,
  ];
  const around = textOf([...LOG, '\r', '\t', '\u001b[0m'], 6, 0);
  const lines = fc.tuple(around, fc.constantFrom(...forms), around).map((parts) => parts.join(' '));

  it('is masked, whatever stands around it', async () => {
    await fuzz(
      fc.property(lines, (line) => !redact(line).includes(secret)),
      500,
    );
  });

  it('is in no field of an alert, whatever its shape', async () => {
    const names =
      'alerts labels annotations name summary status state url startsAt id host ruleId tags title heartbeat monitor msg __proto__ toString';
    const key = fc.constantFrom(...names.split(' '), forms[0]);
    const { object } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(...forms),
        fc.jsonValue({ maxDepth: 1 }),
        tie('object'),
        fc.array(tie('value'), { maxLength: 2 }),
      ),
      object: fc.dictionary(key, tie('value'), { maxKeys: 5 }),
    }));
    const property = fc.property(object, (body) => {
      const reports = unlessRefused(() => parseAlerts(Buffer.from(JSON.stringify(body))));
      expect(JSON.stringify(reports ?? [])).not.to.contain(secret);
    });
    const noText = { toString: [] };
    await fuzz(property, 300, [[{ [forms[0]]: 'a' }], [{ heartbeat: { status: noText }, monitor: { url: noText } }]]);
  });
});
