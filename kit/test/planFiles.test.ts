import { execFileSync } from 'node:child_process';
import { expect } from 'chai';
import { formatPlanFile, parsePlanFile } from '../src/common/planFiles/planFile.ts';
import { fillRunbook, parseRunbookFile } from '../src/common/planFiles/runbookFile.ts';

const FILE = `steps:
  - run: true
    undo: echo back # A comment.
  - edit:
      path: /etc/a.conf
      old_text: |
        a 1;
      new_text: ""
      sudo: yes
  - create: {path: /etc/b.conf, content: "null", mode: 0640}
apply: echo applied
check: test -e /etc/b.conf
check_secs: 5
`;

describe("a plan's file", () => {
  it('keeps each value as it was typed', () => {
    const { steps, checkSecs } = parsePlanFile(FILE);
    expect(steps[0]).to.include({ run: 'true', undo: 'echo back' });
    expect(steps[1].edit).to.deep.equal({ path: '/etc/a.conf', oldText: 'a 1;\n', newText: '', sudo: true });
    expect(steps[2].create).to.include({ content: 'null', mode: '0640' });
    expect(checkSecs).to.equal(5);
  });

  it('reads the same with a BOM, CRLF, other letter case, and after it is written out', () => {
    const plan = parsePlanFile(FILE);
    const saved = `\uFEFF\n${FILE.replace('steps', 'Steps').replace('check_secs', 'checkSecs')}`;
    expect(parsePlanFile(saved.replaceAll('\n', '\r\n'))).to.deep.equal(plan);
    expect(parsePlanFile(formatPlanFile(plan))).to.deep.equal(plan);
  });

  it('appends only when it is told to', () => {
    const plan = parsePlanFile('steps:\n- edit: {path: /a, append: "b\\n"}');
    expect(plan.steps[0].edit).to.include({ oldText: '', newText: 'b\n' });
    expect(parsePlanFile(formatPlanFile(plan))).to.deep.equal(plan);
  });

  it('reads JSON, with tabs and nulls', () => {
    const plan = parsePlanFile(JSON.stringify({ steps: [{ run: 'a', undo: null }], check_secs: 3 }, null, '\t'));
    expect(plan).to.deep.equal(parsePlanFile('steps: [{run: a}]\ncheck_secs: 3'));
  });

  for (const [file, message] of [
    ['', 'Line 1: steps is missing'],
    ['steps:\n  - run: a\n    udno: b', 'Line 3: There is no field udno'],
    ['steps:\n  - run: a\n    run: b', 'Line 3: run is given twice'],
    ['steps:\n  - undo: a', 'Line 2: A step has exactly one'],
    ['steps:\n  - run: echo a: b', 'Line 2: This is not valid YAML'],
    ['steps:\n  - run: a\ncheck: ! grep x f', 'Line 3: YAML would drop'],
    ['steps:\n  - run: echo "a #b"', 'Line 2: YAML would drop'],
    ['steps:\n  - run: a\ncheck: [ -f x ]', 'Line 3: check must be text'],
    ['steps:\n  - run: a\ncheck_secs: 1m', 'Line 3: check_secs must be a whole number'],
    ['steps:\n  - edit: {path: /a, old_text: a}', 'Line 2: new_text is missing'],
    ['steps:\n  - edit: {path: /a, new_text: a}', 'Line 2: old_text is missing or empty'],
    ['steps:\n  - edit: {path: /a, old_text: "", new_text: a}', 'Line 2: old_text is missing or empty'],
    ['steps:\n  - edit:\n      path: /a\n      old_text: #Port 22\n      new_text: Port 2', 'Line 4: old_text is'],
    ['steps:\n  - edit: {path: /a, old_text: a, append: b}', 'Line 2: Give either append'],
    ['steps:\n  - edit: {path: /a, append: ""}', 'Line 2: append is missing'],
    ['steps:\n  - create:\n      path: /a\n      content: #!/bin/sh', 'Line 4: content is missing'],
    ['steps:\n  - create: {path: a, content: ""}', 'Line 2: path must be absolute'],
    [`steps:\n${'  - run: a\n'.repeat(21)}`, 'Line 1: steps may have up to 20'],
    ['['.repeat(20_000), 'Line 1: '],
    ['#'.repeat(300_000), 'over 256 KiB'],
    ['s\0t\0', 'not UTF-8'],
  ]) {
    it(`refuses ${JSON.stringify(file.slice(0, 50))}`, () => expect(() => parsePlanFile(file)).to.throw(message));
  }
});

describe("a runbook's parameter", () => {
  const runbook = (run, type = 'text') =>
    parseRunbookFile(
      JSON.stringify({ parameters: { x: { type } }, steps: [{ run: run.replaceAll('X', '${{ x }}') }] }),
    );
  const filled = (run, x, type) => fillRunbook(runbook(run, type), { x }).plan.steps[0].run;
  const VALUES = [
    'a',
    'a  b',
    `it's "so"`,
    '$(echo no) `echo no` $HOME',
    '*',
    '~',
    'a\\',
    '; echo no #',
    '{a,b}',
    '$&',
    'é',
  ];

  for (const [run, around] of [
    [`printf '<%s>' X`, ''],
    [`printf '<%s>' "=X="`, '='],
    [`printf '<%s>' '=X='`, '='],
    [`if true; then env printf '<%s>' =X=; fi`, '='],
    [`bash -c 'printf "<%s>" "$1"' _ X`, ''],
  ]) {
    it(`reaches the program as one word in: ${run}`, () => {
      const script = VALUES.map((value) => filled(run, value)).join('\n');
      expect(execFileSync('bash', ['-c', script]).toString()).to.equal(
        VALUES.map((value) => `<${around}${value}${around}>`).join(''),
      );
    });
  }

  for (const run of [
    'X',
    'sudo X status',
    'bash -c "echo X"',
    "sudo sh -c 'echo X'",
    'bash X',
    'eval echo X',
    'ssh host echo X',
    'echo X | sh',
    'echo X | tr a b | sudo bash',
    '(echo X) | sh',
    'echo X | xargs echo',
    'cat <<END\nX\nEND',
    "cat <<'END'\nX\nEND",
    'sh <<< X',
    'echo $(echo X)',
    'echo `echo X`',
    'echo $((X))',
    '[[ X -eq 1 ]]',
    'a=X; $a',
    'echo a # X',
    'echo $X',
    'python3 -c "print(X)"',
    "sed 's/a/X/' f",
    'trap X INT',
    'sudo -i echo X',
    'tmux new -d "echo X"',
    'find . -exec X {} +',
  ]) {
    it(`is refused on saving, in: ${JSON.stringify(run)}`, () => {
      expect(() => runbook(run)).to.throw(/^Line 1: The parameter x would/);
    });
  }

  it('stays readable where it needs no quotes', () => {
    expect(filled('sudo systemctl restart X', 'php8.2-fpm', 'name')).to.equal('sudo systemctl restart php8.2-fpm');
    expect(filled("sed -i 's/a/X/' f", 'b', 'name')).to.equal("sed -i 's/a/b/' f");
    expect(filled('echo a > X', '/tmp/a b', 'path')).to.equal("echo a > '/tmp/a b'");
    expect(filled('ls /var/log/X/*.gz', 'app', 'name')).to.equal('ls /var/log/app/*.gz');
    expect(filled("docker inspect -f '{{.Id}}' X", 'db', 'name')).to.equal("docker inspect -f '{{.Id}}' db");
  });

  for (const [type, value, message] of [
    ['text', '-rf', 'dash'],
    ['text', ' ', 'Give a value'],
    ['text', 'a\nb', 'one line'],
    ['name', '../a', 'must start with'],
    ['number', '1e3', 'whole number'],
    ['path', '/a/../b', 'absolute path'],
  ]) {
    it(`of type ${type} refuses ${JSON.stringify(value)}`, () => {
      expect(() => filled('echo X', value, type)).to.throw(message);
    });
  }

  it('must be declared, and used', () => {
    expect(() => parseRunbookFile('steps:\n  - run: echo ${{ y }}')).to.throw('Line 2: There is no parameter y');
    expect(() => parseRunbookFile('parameters:\n  y:\nsteps:\n  - run: a')).to.throw('Line 2: The parameter y is not');
  });
});
