import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { expect } from 'chai';
import { classify } from '../src/classify.ts';
import { backupPathOf, buildEditCommand, buildUndoCommand, describeEdit, type EditPlan } from '../src/fileEdit.ts';

const CONTENT = 'user www;\nworkers 2;\nport 80;\n';
const PLAN: EditPlan = {
  path: '/etc/app.conf',
  sha256: createHash('sha256').update(CONTENT).digest('hex'),
  firstLine: 2,
  oldLines: 'workers 2;\nport 80;\n',
  newLines: 'workers 8;\nport 80;\n',
  backupTag: 'a1b2',
  sudo: false,
};

const bash = (command: string) => spawnSync('bash', ['-c', command]).status;
const read = (path: string) => fs.readFileSync(path, 'utf8');

function staged(name = 'app.conf') {
  const folder = temporaryFolder();
  const path = join(folder, name);
  fs.writeFileSync(path, CONTENT, { mode: 0o640 });
  return { folder, path, plan: { ...PLAN, path } };
}

describe('the command of a file edit', () => {
  it('changes the lines, keeps a backup, and preserves owner, mode and links', () => {
    const { folder, path } = staged();
    if (process.getuid!() === 0) fs.chownSync(path, 1234, 4321);
    const link = join(folder, "it's a $(link) \\ ё");
    fs.symlinkSync(path, link);
    const { uid, gid, mode, ino } = fs.statSync(path);
    const plan = { ...PLAN, path: link };

    expect(bash(buildEditCommand(plan))).to.equal(0);

    expect(read(path)).to.equal('user www;\nworkers 8;\nport 80;\n');
    expect(fs.statSync(path)).to.include({ uid, gid, mode, ino });
    expect(read(backupPathOf(plan))).to.equal(CONTENT);
    expect(fs.lstatSync(backupPathOf(plan))).to.include({ uid, gid, mode });
    expect(describeEdit(buildEditCommand(plan))?.path).to.equal(link);
  });

  it('writes nothing if the file has changed since it was read, and its undo then writes nothing either', () => {
    const { folder, path, plan } = staged();
    fs.appendFileSync(path, 'tls on;\n');

    expect(bash(buildEditCommand(plan))).to.equal(1);
    expect(bash(buildUndoCommand(plan))).to.equal(1);

    expect(read(path)).to.equal(`${CONTENT}tls on;\n`);
    expect(fs.readdirSync(folder)).to.deep.equal(['app.conf']);
  });

  it('writes nothing if the lines that its diff shows are not in the file', () => {
    const { path, plan } = staged();
    expect(bash(buildEditCommand({ ...plan, oldLines: '# a comment\nport 80;\n' }))).to.equal(1);
    expect(read(path)).to.equal(CONTENT);
  });

  it('is undone from a whole backup, and never from a cut one', () => {
    const { path, plan } = staged();
    bash(buildEditCommand(plan));
    expect(bash(buildUndoCommand(plan))).to.equal(0);
    expect(read(path)).to.equal(CONTENT);

    fs.truncateSync(backupPathOf(plan), 4);
    expect(bash(buildUndoCommand(plan))).to.equal(1);
    expect(read(path)).to.equal(CONTENT);
  });

  it('takes the categories of writing that file, whatever the text in it', () => {
    const categoriesOf = (change: Partial<EditPlan>) => classify(buildEditCommand({ ...PLAN, ...change })).categories;
    expect(categoriesOf({ newLines: 'key /etc/ssl/private/a.key; $(id) `id`\r\n' })).to.deep.equal(['filesystem']);
    expect(categoriesOf({ sudo: true })).to.deep.equal(['filesystem']);
    expect(categoriesOf({ path: '/etc/hosts' })).to.deep.equal(['network', 'filesystem']);
    expect(classify(buildUndoCommand(PLAN)).categories).to.deep.equal(['filesystem']);
  });
});

describe('the diff of a command', () => {
  const command = buildEditCommand(PLAN);

  it("is unified, with the file's own line numbers", () => {
    const diff = '--- /etc/app.conf\n+++ /etc/app.conf\n@@ -2,2 +2,2 @@\n-workers 2;\n+workers 8;\n port 80;\n';
    expect(describeEdit(command)).to.deep.equal({ path: '/etc/app.conf', diff });
    expect(describeEdit(buildEditCommand({ ...PLAN, sudo: true }))?.diff).to.equal(diff);
  });

  const others = {
    'any other command': 'touch /tmp/a',
    'an edit with more after it': `${command}; touch /tmp/a`,
    'an edit that writes to another file': command.replace("tee '/etc/app.conf'", "tee '/etc/other.conf'"),
    'an edit that checks some lines and replaces others': command.replace("'2,3d'", "'1,3d'"),
    "an edit whose last line would join the file's next": buildEditCommand({ ...PLAN, newLines: '# ' }),
  };
  for (const [name, other] of Object.entries(others)) {
    it(`is absent for ${name}`, () => expect(describeEdit(other)).to.equal(undefined));
  }
});
