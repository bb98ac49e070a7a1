import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { linkSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { expect } from 'chai';
import { connectedAgent } from './support/agentProcess.ts';

const PASSWORD = 'Tr0ub4dor3';
const CONFIG = `host = db\ndb_password = ${PASSWORD}\nport = 5432\n`;
const FILLER = 'GET /health 200\n'.repeat(100_000);

describe('a read of text that holds a password', () => {
  let server, T, git;
  const write = (path: string, content) => {
    mkdirSync(dirname(`${T}/${path}`), { recursive: true });
    writeFileSync(`${T}/${path}`, content);
  };
  const read = (command: string) => server.read(`cd ${T}; ${command}`);
  const bash = (command: string) =>
    spawnSync('bash', ['--norc', '-c', command], {
      cwd: T,
      encoding: 'utf8',
      env: { PATH: '/usr/bin:/bin', LANG: 'C.UTF-8' },
    });

  before(async () => {
    T = temporaryFolder();
    // `masked` holds what `real` would be if its password had been the mask all along.
    for (const [folder, config] of [
      ['real', CONFIG],
      ['masked', CONFIG.replace(PASSWORD, '[REDACTED:secret]')],
    ]) {
      write(`${folder}/app.conf`, config);
      write(`${folder}/etc/a.conf`, config);
      write(`${folder}/etc/b.txt`, 'host = cache\n');
      write(`${folder}/big.log`, FILLER + config + FILLER);
      write(`${folder}/pod.log`, `${FILLER}- name: DB_PASSWORD\n  value: ${/= (T.*|\[.*)/.exec(config)[1]}\n`);
      write(`${folder}/old.gz`, gzipSync(config));
      for (let number = 0; number < 300; number++)
        write(`${folder}/many/${number}.conf`, number === 7 ? config : 'port = 1\n');
    }
    write('repo/.env', 'PLAIN_NAME=InTheEnvFile\n');
    write('repo/app.conf', CONFIG);
    git = (...words) =>
      execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...words], {
        cwd: `${T}/repo`,
        encoding: 'utf8',
        stdio: 'pipe',
      });
    git('init');
    git('add', '-f', '.');
    git('commit', '-m', 'First');
    git('rm', '.env');
    git('commit', '-m', 'Second');
    ({ server } = await connectedAgent());
  });

  for (const command of [
    'grep password app.conf | cut -d= -f2',
    "awk '/password/{print FILENAME, $3}' app.conf",
    "sed -n 's/.*= //p' app.conf",
    'rev app.conf',
    'base64 app.conf',
    'od -c app.conf',
    'gzip -c app.conf | zcat | rev',
    'tail -c 24 app.conf',
    "grep -c 'password = T' app.conf big.log",
    "grep 'password = T' app.conf",
    'echo Tr0ub4dor3 db_password = Tr0ub4dor3 | grep -cf app.conf',
    "grep -o 'Tr0.*' big.log",
    "awk '/password/{print $3}' big.log",
    'cat big.log | grep password | tr a-z A-Z | rev',
    'timeout 0.3 tail -f app.conf | cut -d= -f2',
    'zcat old.gz | cut -d= -f2',
    'cat old.gz | gzip -dc | rev',
    "zgrep -o '= .*' old.gz app.conf",
    "grep -roh '= .*' etc | sort",
    "grep -rl 'password = T' etc",
    "grep -rc --include='*.conf' Tr0 etc",
    "grep -o '= [^15].*' many/*",
    'cut -d= -f2 many/* | sort -u',
    "grep 'password = T' big.log",
    "grep 'password = [^T]' big.log",
    'grep -e Wrong -e REDACTED big.log',
    "grep -v -e GET -e '= T' big.log",
    'grep -n -C1 -e db_pass -e 5432 big.log app.conf',
    'grep -A1 -m1 host big.log',
    'grep value: pod.log',
    'cat big.log | grep Tr0 | wc -l',
    'tail -n 150000 big.log | grep -n db_pass',
    'zcat old.gz | grep Tr0',
    'zgrep Tr0 old.gz',
    'zgrep -n db_pass old.gz',
    "grep -rq 'password = [^T]' etc",
    'grep -h -e Tr0 -e port many/*',
  ]) {
    it(`sees only the mask in ${command}`, async () => {
      const { stdout, status } = bash(`cd masked; ${command}`);
      expect(await read(`cd real; ${command}`)).to.include({ stdout, exitCode: status });
    });
  }

  for (const command of [
    'sha256sum app.conf big.log',
    'cat app.conf | md5sum',
    'wc app.conf etc/b.txt',
    'head -n 1 app.conf etc/b.txt',
    'grep -n host app.conf none etc app.conf/x',
    'head none etc/b.txt 2>&1',
    'grep -rn -1 cache etc none',
    'grep -rh host etc | sort',
    'grep -rL password etc',
    'grep -r nothing etc',
    'grep host many/*',
    'zgrep host old.gz app.conf',
    'tail -n 1 big.log',
  ]) {
    it(`gives what bash gives for ${command}`, async () => {
      const { stdout, stderr, status } = bash(`cd real; ${command}`);
      expect(await read(`cd real; ${command}`)).to.include({ stdout, stderr, exitCode: status });
    });
  }

  it('says that two files differ when only their passwords do', async () => {
    write('other.conf', CONFIG.replace(PASSWORD, 'hunter22'));
    const { stdout, exitCode } = await read('diff real/app.conf other.conf');
    expect(stdout).to.match(
      /^2c2\n< db_password = \[REDACTED:secret-\w+\]\n---\n> db_password = \[REDACTED:secret-\w+\]\n$/,
    );
    expect(exitCode).to.equal(1);
    expect(await read('cmp real/app.conf real/etc/a.conf')).to.include({ exitCode: 0 });
  });

  it("masks a process's command line before it is cut", async () => {
    const child = spawn('sh', ['-c', 'read line', 'app', '--password', PASSWORD]);
    try {
      for (const command of [
        `ps -o args= -p ${child.pid} | awk '{print $NF}'`,
        `cat /proc/${child.pid}/cmdline | tr '\\0' '\\n' | tail -1`,
      ]) {
        expect((await read(command)).stdout, command).to.equal('[REDACTED:password]\n');
      }
    } finally {
      child.kill();
    }
  });

  it("masks a secret file's lines in git's history, and no others", async () => {
    for (const words of [
      'log -p',
      'log -p --graph --oneline --color=always',
      'show',
      'diff HEAD~1 HEAD',
      'log -p -z --format=%s',
    ]) {
      const { stdout } = await read(`git -C repo ${words} | rev | rev`);
      expect(stdout, words)
        .to.include('[REDACTED:secret-file]')
        .and.not.to.include('InTheEnvFile')
        .and.not.to.include(PASSWORD);
    }
    expect((await read('git -C repo log -p')).stdout)
      .to.include('+port = 5432\n')
      .and.to.include('    First\n');
  });

  it('asks where a program that searches by itself would confirm a guess', async () => {
    const child = spawn('sh', ['-c', 'read line', `app${process.pid}`, '--password', PASSWORD]);
    try {
      for (const command of [
        `pgrep -cf 'app${process.pid} --password Tr0'`,
        `pgrep -f 'app${process.pid} --password [S-U]'`,
        'git -C repo log --oneline -s -STr0ub',
        "git -C repo log --name-only -G 'NAME=In'",
        "git -C repo grep -lE 'Tr0|secret'",
        'git -C repo grep -vc Tr0ub',
      ]) {
        expect((await read(command)).refusal, command).to.deep.include({ categories: ['secret'] });
      }
      expect(await read(`pgrep -f 'read.*[a]pp${process.pid}'`)).to.include({ stdout: `${child.pid}\n` });
      expect(await read('git -C repo log --format=%s -S db_password')).to.include({ stdout: 'First\n' });
      expect(await read('git -C repo grep -c password')).to.include({ stdout: 'app.conf:1\n' });
    } finally {
      child.kill();
    }
  });

  it('asks for `secret` where a secret file has another name, or none', async () => {
    write('app/.env', 'PLAIN_NAME=1\n');
    linkSync(`${T}/app/.env`, `${T}/real/notes`);
    mkdirSync(`${T}/linked`);
    linkSync(`${T}/app/.env`, `${T}/linked/notes`);
    const blob = git('rev-parse', 'HEAD~1:.env').trim();
    for (const command of [
      'cat real/notes',
      'grep -r PLAIN linked',
      `git -C repo show ${blob}`,
      `git -C repo cat-file -p ${blob}`,
      'git -C repo grep PLAIN HEAD~1',
    ]) {
      expect((await read(command)).refusal, command).to.deep.include({ categories: ['secret'] });
    }
  });

  it('reads a file whose every hard link is plain', async () => {
    write('plain/a/one', 'same\n');
    linkSync(`${T}/plain/a/one`, `${T}/plain/two`);
    expect(await read('cat plain/a/one')).to.include({ stdout: 'same\n' });
  });

  it('never follows a path that is swapped for a link to a secret', async () => {
    write('vault/.env', 'PLAIN_NAME=Swapped\n');
    let turn = 0;
    const swap = () => {
      if (turn++ % 2 === 0) write('next', 'plain\n');
      else symlinkSync(`${T}/vault/.env`, `${T}/next`);
      renameSync(`${T}/next`, `${T}/swapped`);
    };
    swap();
    const swapping = setInterval(swap, 1);
    try {
      for (let count = 0; count < 40; count++) {
        const result = await read(count % 2 ? 'cat swapped' : 'sleep 0.01; zcat -f swapped');
        expect(result.refusal?.categories ?? result.stdout).to.be.deep.oneOf([['secret'], 'plain\n']);
      }
    } finally {
      clearInterval(swapping);
    }
  });

  it('asks before it takes anything out of a named pipe', async () => {
    execFileSync('mkfifo', [`${T}/queue`]);
    for (const command of ['cat queue', 'grep job q*', 'sha256sum queue', 'file -s queue']) {
      expect((await read(command)).refusal, command).to.deep.include({ categories: ['other'] });
    }
    expect(await read('echo hi | cat /dev/stdin')).to.include({ stdout: 'hi\n' });
  });

  it('says that a log is not UTF-8, and how to read it', async () => {
    write('cp1251.log', Buffer.from('\xee\xf8\xe8\xe1\xea\xe0 error\n', 'latin1'));
    for (const command of ['cat cp1251.log', 'grep error cp1251.log', 'grep ошибка cp1251.log']) {
      expect((await read(command)).stderr, command).to.match(/not UTF-8.*iconv.*grep -a/);
    }
    expect(await read('iconv -f cp1251 -t utf-8 cp1251.log')).to.include({ stdout: 'ошибка error\n', stderr: '' });
  });
});
