import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { expect } from 'chai';
import { classify } from '../src/classify.ts';
import { buildEditCommand, buildUndoCommand, describeEdit, type EditPlan, unwrittenCause } from '../src/fileEdit.ts';

const CONTENT = 'user www;\nworkers 2;\nport 80;\n';
const PLAN: EditPlan = {
  path: '/etc/app.conf',
  sha256: createHash('sha256').update(CONTENT).digest('hex'),
  firstLine: 2,
  oldLines: 'workers 2;\nport 80;\n',
  newLines: 'workers 8;\nport 80;\n',
  sudo: false,
};

/** As the leader of a process group, which is how an agent starts it. */
const bash = (command: string) =>
  spawnSync('bash', ['-c', 'set -m; bash -c "$0" >/dev/null 2>&1 & wait $!', command]).status;
const read = (path: string) => fs.readFileSync(path, 'utf8');

function staged(name = 'app.conf') {
  const folder = temporaryFolder();
  const path = join(folder, name);
  fs.writeFileSync(path, CONTENT, { mode: 0o640 });
  return { folder, path, plan: { ...PLAN, path } };
}

const EDITED = 'user www;\nworkers 8;\nport 80;\n';

function causeOf(command: string) {
  const { status, stdout } = spawnSync('bash', ['-c', command]);
  return unwrittenCause(command, { exitCode: status!, stdout });
}

/** Runs a script in a mount namespace of its own, with the edit in $EDIT and its undo in $UNDO. */
function inNamespace(script: string, plan: EditPlan, file = plan.path) {
  const env = { ...process.env, EDIT: buildEditCommand(plan), UNDO: buildUndoCommand(plan), FILE: file };
  const { stdout, stderr } = spawnSync('unshare', ['-Urm', 'bash', '-c', script], { env, encoding: 'utf8' });
  return stdout + stderr;
}

describe('the command of a file edit', () => {
  for (const hasHardLink of [false, true]) {
    it(`keeps owner, mode, attributes and ${hasHardLink ? 'hard' : 'symbolic'} links, and leaves nothing behind`, () => {
      const { folder, path } = staged();
      if (process.getuid!() === 0) fs.chownSync(path, 1234, 4321);
      const python = (code: string) => spawnSync('python3', ['-c', `import os, sys; ${code}`, path]).stdout.toString();
      python('os.setxattr(sys.argv[1], "user.note", b"kept")');
      const link = join(folder, "it's a $(link) \\ ё");
      (hasHardLink ? fs.linkSync : fs.symlinkSync)(path, link);
      const { uid, gid, mode, nlink } = fs.statSync(path);
      const plan = { ...PLAN, path: link };

      for (const [command, content] of [
        [buildEditCommand(plan), EDITED],
        [buildUndoCommand(plan), CONTENT],
      ]) {
        expect(bash(command)).to.equal(0);
        expect([read(path), read(link)]).to.deep.equal([content, content]);
        expect(fs.statSync(path)).to.include({ uid, gid, mode, nlink });
        expect(python('print(os.getxattr(sys.argv[1], "user.note"))')).to.equal("b'kept'\n");
        expect(fs.readdirSync(folder)).to.have.length(2);
        expect(describeEdit(command)?.path).to.equal(link);
      }
    });
  }

  it('reaches a bind mount of the file, from either end', () => {
    const { folder, plan } = staged('my app.conf');
    const script = `cd ${folder}; touch inner; mount --bind "$FILE" inner; bash -c "$EDIT"; cat "$FILE" inner`;
    expect(inNamespace(script, plan)).to.equal(EDITED + EDITED);
    fs.writeFileSync(plan.path, CONTENT);
    expect(inNamespace(script, { ...plan, path: join(folder, 'inner') }, plan.path)).to.equal(EDITED + EDITED);
  });

  it('writes nothing, and says so, if the file has changed or gone since it was read', () => {
    const { folder, path, plan } = staged();
    fs.appendFileSync(path, 'tls on;\n');
    expect(causeOf(buildEditCommand(plan))).to.equal('edit.file_changed');
    expect(read(path)).to.equal(`${CONTENT}tls on;\n`);
    fs.rmSync(path);
    expect(causeOf(buildEditCommand(plan))).to.equal('edit.file_changed');
    expect(fs.readdirSync(folder)).to.deep.equal([]);
  });

  it('says the same of an edit on a card that version 0.1.0 stored', () => {
    const { path } = staged();
    const stored = (sum: string) => `echo '${sum}  ${path}' | sha256sum -c &&\nprintf %s 'a' | cmp - '${path}'`;
    expect(causeOf(stored('0'.repeat(64)))).to.equal('edit.file_changed');
    expect(causeOf(stored(PLAN.sha256))).to.equal(undefined);
    expect(causeOf('exit 65')).to.equal(undefined);
  });

  it('writes nothing if the lines that its diff shows are not in the file', () => {
    const { path, plan } = staged();
    expect(causeOf(buildEditCommand({ ...plan, oldLines: '# a comment\nport 80;\n' }))).to.equal('edit.file_changed');
    expect(read(path)).to.equal(CONTENT);
  });

  it('is undone any number of times, but never over a later change', () => {
    const { path, plan } = staged();
    const removal = { ...plan, newLines: '' };
    expect([buildEditCommand, buildUndoCommand, buildUndoCommand].map((build) => bash(build(removal)))).to.eql([
      0, 0, 0,
    ]);
    expect(read(path)).to.equal(CONTENT);

    bash(buildEditCommand(plan));
    fs.appendFileSync(path, 'tls on;\n');
    expect(causeOf(buildUndoCommand(plan))).to.equal('edit.file_changed');
    expect(read(path)).to.equal(`${EDITED}tls on;\n`);
  });

  describe('with a file of 40 KiB', () => {
    const before = `a\n${'filler.\n'.repeat(5119)}last.\n`;
    const sha256 = createHash('sha256').update(before).digest('hex');
    const growth = { ...PLAN, sha256, firstLine: 1, oldLines: 'a\n', newLines: `a\n${'b'.repeat(104)}\n` };
    const after = growth.newLines + before.slice(2);
    const sumOf = (text: string) => `${createHash('sha256').update(text).digest('hex')}  -\n`;

    const onSmallDisk = (freeKiB: number, then: string) => {
      const folder = temporaryFolder();
      fs.writeFileSync(join(folder, 'source'), before);
      const mount = `mkdir disk; mount -t tmpfs -o size=${40 + freeKiB}k small disk; cp source "$FILE"`;
      return inNamespace(`cd ${folder}; ${mount}; ${then}`, { ...growth, path: join(folder, 'disk/file') });
    };
    const report = 'echo $?; sha256sum < "$FILE"; ls -A disk';

    it('is written whole when the disk has no room for a second copy, and undone when it has none at all', () => {
      const script = `bash -c "$EDIT"; ${report}; cat /dev/zero > disk/log 2>&-; bash -c "$UNDO"; ${report}`;
      expect(onSmallDisk(40, script)).to.equal(`0\n${sumOf(after)}file\n0\n${sumOf(before)}file\nlog\n`);
    });

    it('is left whole when the new content does not fit', () => {
      expect(onSmallDisk(0, `bash -c "$EDIT"; ${report}`)).to.equal(
        `73\n${sumOf(before)}file\nNothing was written: the disk is full.\n`,
      );
    });

    for (const hasHardLink of [false, true]) {
      it(`is whole after a kill at each program that writes${hasHardLink ? ', with a hard link' : ''}`, () => {
        const seen = new Set();
        for (const program of ['cp', 'sync', 'mv', 'fallocate', 'dd', 'truncate']) {
          const { folder, path } = staged();
          fs.writeFileSync(path, after);
          if (hasHardLink) fs.linkSync(path, join(folder, 'link'));
          // Standing in for the program, it kills the command's whole process group, and then does the work.
          const shim = `#!/bin/bash\nkill -KILL -- -$GROUP\nPATH=$REAL_PATH exec ${program} "$@"\n`;
          fs.writeFileSync(join(folder, program), shim, { mode: 0o755 });
          const start = `GROUP=$$ REAL_PATH=$PATH PATH=${folder}:$PATH exec bash -c "$UNDO"`;
          // The pipe is open until the last process has ended.
          const script = `mount -t tmpfs scratch /var/tmp; setsid -w bash -c '${start}' 2>&1 | cat > /dev/null`;
          inNamespace(script, { ...growth, path });
          seen.add({ [before]: 'undone', [after]: 'untouched' }[read(path)] ?? `cut at ${program}`);
        }
        expect([...seen]).to.have.members(['undone', 'untouched']);
      });
    }
  });

  it('takes the categories of writing that file, whatever the text in it', () => {
    const categoriesOf = (change: Partial<EditPlan>) => classify(buildEditCommand({ ...PLAN, ...change })).categories;
    expect(categoriesOf({ newLines: 'key /etc/ssl/private/a.key; $(id) `id`\r\n' })).to.deep.equal(['filesystem']);
    expect(categoriesOf({ sudo: true })).to.deep.equal(['filesystem']);
    expect(categoriesOf({ path: '/etc/hosts' })).to.deep.equal(['network', 'filesystem']);
    expect(classify(`${buildEditCommand(PLAN)}; iptables -F`).categories).to.include('network');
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
    'an edit that writes to another file': command.replace('path=$2', 'path=/etc/other.conf'),
    "an edit whose last line would join the file's next": buildEditCommand({ ...PLAN, newLines: '# ' }),
  };
  for (const [name, other] of Object.entries(others)) {
    it(`is absent for ${name}`, () => expect(describeEdit(other)).to.equal(undefined));
  }
});
