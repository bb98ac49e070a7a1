import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { expect } from 'chai';
import { classify, resolveStage } from '../src/index.ts';
import { localSystem } from '../src/localSystem.ts';
import { runProgram } from './runProgram.ts';

describe('a secret path', () => {
  const readers = [
    'cat @',
    'grep -f @ a',
    'diff --from-file=@ a',
    'sort a -- @',
    'nice head @',
    'wc < @',
    'sudo cp @ a',
  ];
  const spellings = [
    '/etc/shadow',
    '//etc/./shadow',
    '/etc/a/../shadow',
    '../../etc/shadow',
    `/e"tc"/sh'a'\\dow`,
    "$'/etc/\\x73hadow'",
    '/etc/sh*',
    '/e?c/[s]hadow',
    '/proc/1/root/etc/shadow',
  ];

  for (const spelling of spellings) {
    it(`is found as ${spelling}`, () => {
      const commands = readers.map((reader) => reader.replace('@', () => spelling));

      expect(commands.filter((command) => !classify(command).categories.includes('secret'))).to.deep.equal([]);
    });
  }

  it("covers Nythronix's own files, logs included", () => {
    for (const path of [
      '/etc/nythronix/a',
      '/var/lib/nythronix-agent/a.log',
      '~/.config/nythronix/a',
      'a/.nythronix/b',
      'nythronix-2026-01-02T030405.tar.gz',
      '/opt/nyx/skills.json',
      'litellm/config.yaml',
    ]) {
      expect(classify(`cat ${path}`).categories, path).to.deep.equal(['secret']);
    }
  });

  it('leaves alone the everyday globs that could match one of those', () => {
    expect(classify('zgrep a /var/log/nginx/*.gz /srv/*/config.yaml /srv/app/*.json').verdict).to.equal('auto');
  });

  it('covers the hidden files of a home, but for those known to be public', () => {
    expect(classify('cat ~/.some-new-tool/login').categories).to.deep.equal(['secret']);
    expect(classify('cat ~/.bashrc ~/.ssh/id_rsa.pub ~/.pm2/logs/a.log.1 ~/notes').verdict).to.equal('auto');
  });
});

describe("the agent's check of resolved paths", () => {
  let root;

  before(() => {
    root = temporaryFolder();
    for (const path of [
      'app/.env',
      'app/main.conf',
      'app/deep/a',
      'logs/a.log',
      'logs/b.log',
      'tls/site.key',
      'odd/-oa',
      'odd/b',
      'data/ledger',
    ]) {
      mkdirSync(dirname(`${root}/${path}`), { recursive: true });
      writeFileSync(`${root}/${path}`, '');
    }
    mkdirSync(`${root}/links`);
    symlinkSync('../app/.env', `${root}/links/notes`);
    symlinkSync('.', `${root}/links/loop`);
    symlinkSync('/proc/self', `${root}/process`);
    symlinkSync('data/ledger', `${root}/report`);
    symlinkSync('app/deep', `${root}/deep`);
    symlinkSync('.env', `${root}/app/settings`);
    mkdirSync(Buffer.concat([Buffer.from(`${root}/data/`), Buffer.from([0xff])]));
  });

  /** The last stage of a command that the server takes for a read. */
  function resolve(command, options = {}) {
    const { plan, reason } = classify(command);
    expect(plan, reason).not.to.equal(undefined);
    return resolveStage(
      plan.pipelines.at(-1).stages.at(-1),
      localSystem({ cwd: root, home: root, run: runProgram, ...options }),
    );
  }

  for (const [what, command] of Object.entries({
    'a symlink': 'cat links/notes',
    "a symlink as an option's value": 'grep --file=links/notes logs/a.log',
    '`..` after a symlink': 'cat deep/../settings',
    'a `cd` through a symlink': 'cd process && cat root/etc/hostname',
    'a glob': 'cat tls/*',
    'a glob that meets a symlink': 'head links/n*',
    'a recursive search': 'grep -r a app',
    'a recursive search that follows links': 'grep -R a links',
    "git's search": 'git -C app grep a',
    'a folder whose name is not UTF-8': 'grep -r a data',
  })) {
    it(`asks for \`secret\` on ${what}`, async () => {
      expect(await resolve(command)).to.deep.include({ ok: false, categories: ['secret'] });
    });
  }

  it("knows the organization's paths behind a symlink", async () => {
    expect(await resolve('cat report')).to.include({ ok: true });
    expect(await resolve('cat report', { tuning: { secretPaths: [`${root}/data`] } })).to.include({ ok: false });
  });

  it('lets a read run that opens no secret', async () => {
    for (const command of ['grep -r a links', "grep -r --include='*.conf' a app", 'ls -l tls/*', 'cat missing']) {
      expect(await resolve(command), command).to.include({ ok: true });
    }
    expect((await resolve('cd logs; wc -l *.log ~/no*')).argv).to.deep.equal([
      'wc',
      '-l',
      'a.log',
      'b.log',
      `${root}/no*`,
    ]);
  });

  it('refuses a glob that expands to an option that writes', async () => {
    expect(await resolve('cd odd; sort *')).to.deep.include({ ok: false, categories: ['filesystem'] });
  });

  it('asks when there is too much to look through', async () => {
    expect((await resolve('grep -r a logs', { maxEntries: 1 })).reason).to.include('narrower folder');
    expect((await resolve('cat logs/*', { maxEntries: 1 })).reason).to.include('too many files');
  });

  it('asks when git cannot tell its filters, unless there is no such folder', async () => {
    const cwd = temporaryFolder();
    execFileSync('git', ['init'], { cwd, stdio: 'pipe' });
    writeFileSync(`${cwd}/.git/config`, '[broken');
    expect(await resolve('git status', { cwd })).to.deep.include({ ok: false, categories: ['shell'] });
    expect(await resolve('git -C missing status', { cwd })).to.include({ ok: true });
  });

  it("turns off the helpers that a repository's configuration names", async () => {
    const cwd = temporaryFolder();
    const mark = `${temporaryFolder()}/ran`;
    const env = { PATH: process.env.PATH, HOME: cwd };
    const git = (...args) => execFileSync('git', args, { cwd, env, stdio: 'pipe' });
    git('init');
    writeFileSync(`${cwd}/a`, 'one\n');
    writeFileSync(`${cwd}/.gitattributes`, 'a diff=x filter=x\n');
    git('add', '.');
    git('-c', 'user.name=a', '-c', 'user.email=a@example.com', 'commit', '-m', 'a');
    writeFileSync(`${cwd}/a`, 'two\n');
    for (const key of ['core.fsmonitor', 'core.pager', 'diff.external', 'diff.x.textconv', 'filter.x.clean']) {
      git('config', key, `touch ${mark}; true`);
    }

    for (const words of ['status', 'diff', 'log -p', 'show', 'blame a', 'ls-files -m', 'diff-tree -p --root HEAD']) {
      const { argv, env: added } = await resolve(`git ${words}`, { cwd, home: cwd });
      const output = execFileSync(argv[0], argv.slice(1), { cwd, env: { ...env, ...added }, encoding: 'utf8' });

      expect(output, words).not.to.equal('');
      expect(existsSync(mark), words).to.equal(false);
    }
    git('status');
    expect(existsSync(mark), 'plain git runs them').to.equal(true);
  });
});
