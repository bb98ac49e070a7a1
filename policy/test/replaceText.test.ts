import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { refused } from '@nythronix/kit/common/errors';
import { buildEditCommand, describeEdit } from '@nythronix/policy/fileEdit';
import { expect } from 'chai';
import fc from 'fast-check';
import { replaceText as replace } from '../src/replaceText.ts';

const replaceText = (content: string, oldText: string, newText: string) =>
  replace(content, oldText, newText, (problem) => refused(`plan.cannot_edit/${problem}`));

/** Runs the edit for real. `seen` is the file as the worker gets it. */
function edited(content: string | Buffer, oldText: string, newText: string, seen = content.toString()) {
  const path = join(temporaryFolder(), 'file');
  writeFileSync(path, content);
  const sha256 = createHash('sha256').update(content).digest('hex');
  const command = buildEditCommand({
    path,
    sha256,
    sudo: false,
    ...replaceText(seen, oldText, newText),
  });
  expect(describeEdit(command)?.path, command).to.equal(path);
  execFileSync('bash', ['-c', command]);
  return readFileSync(path);
}

describe('replacing text in a file', () => {
  const cases: Record<string, [string, string, string, string]> = {
    'part of a line': ['a=1\nb=2\n', '=2', '=3', 'a=1\nb=3\n'],
    'a file with CRLF and a BOM': ['\uFEFFa=1\r\nb=2\r\n', 'a=1\nb=2', 'a=0\nb=0', '\uFEFFa=0\r\nb=0\r\n'],
    'a file with mixed line endings': ['a\r\nb\nc\n', 'b\nc', 'd', 'a\r\nd\n'],
    'an LF line below a CRLF one': ['# pasted\r\ntrue\n', 'true', 'true\necho ok', '# pasted\r\ntrue\necho ok\n'],
    'a CRLF line below an LF one': ['a\nb\r\n', 'b\n', 'b\nc\n', 'a\nb\r\nc\r\n'],
    'a place that mixes endings': ['a\r\nb\nc\r\n', 'a\nb\nc', 'a\nx\nc', 'a\r\nx\nc\r\n'],
    'an addition to a file that mixes endings': ['a\r\nb\n', '', 'c', 'a\r\nb\nc\n'],
    'a last line with no line ending': ['a\nb', 'b', 'c', 'a\nc'],
    'a removed line': ['a\nb\nc\n', 'b\n', '', 'a\nc\n'],
    'the whole file removed': ['a\n', 'a\n', '', ''],
    'a line added at the end': ['a\nb', '', 'c', 'a\nb\nc\n'],
  };
  for (const [name, [content, oldText, newText, expected]] of Object.entries(cases)) {
    it(`handles ${name}`, () => expect(edited(content, oldText, newText).toString()).to.equal(expected));
  }

  it('writes any text as text', () => {
    const pieces = ["'", '"', '\\', '\\n', '$(id)', '`', '%s', '\n', ' ', 'я', '&&', "'\\''", '\nprintf %s ', '\u2028'];
    const text = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((chosen) => chosen.join(''));
    const property = fc.property(text, text, text, (before, replacement, after) => {
      const result = edited(`${before}OLD${after}\n`, 'OLD', `N${replacement}`);
      expect(result.toString()).to.equal(`${before}N${replacement}${after}\n`);
    });
    fc.assert(property, { seed: 1, numRuns: 15 });
  });

  it('leaves a masked secret and Latin-1 bytes on the next lines as they are', () => {
    const file = (port: number) => Buffer.from(`password=hunter2\nport=${port}\n# caf\xe9\n`, 'latin1');
    const seen = 'password=[REDACTED:password]\nport=1\n# caf\uFFFD\n';
    expect(edited(file(1), 'port=1', 'port=2', seen)).to.deep.equal(file(2));
  });

  const refusals: [string, string, string, string][] = [
    ['a\n', 'b', 'c', 'not in the file'],
    ['a\na\n', 'a', 'c', 'more than once'],
    ['a\n', 'a', 'a', 'change nothing'],
    ['', '', 'a', 'empty'],
    ['url=db://u:[REDACTED:password]@old\n', 'old', 'new', 'redaction mask'],
  ];
  for (const [content, oldText, newText, cause] of refusals) {
    it(`refuses with "${cause}"`, () => expect(() => replaceText(content, oldText, newText)).to.throw(cause));
  }
});
