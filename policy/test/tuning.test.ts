import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { classify, validateTuning } from '../src/index.ts';

function expectVerdict(verdict, tuning, commands) {
  expect(commands.filter((command) => classify(command, tuning).verdict !== verdict)).to.deep.equal([]);
}

describe("an organization's read rule", () => {
  const tuning = { readCommands: ['/opt/shop/ctl status --all', ' shopctl "queue size"\r\n', 'cat /etc/shadow'] };

  it('covers exactly its words, however they are quoted', () => {
    expectVerdict('auto', tuning, [
      '/opt/shop/ctl  status "--all" | head',
      'timeout 5 /opt/shop/ctl status --all',
      'shopctl queue\\ size',
    ]);
    expectVerdict('approval', tuning, [
      '/opt/shop/ctl status',
      '/opt/shop/ctl status --all --reset',
      '/tmp/ctl status --all',
      '/opt/shop/ctl status --all > out',
      'sudo /opt/shop/ctl status --all',
      'LD_PRELOAD=a.so /opt/shop/ctl status --all',
      'shopctl queue size',
    ]);
  });

  it('opens no secret, and lifts no denial', () => {
    expect(classify('cat /etc/shadow', tuning).categories).to.deep.equal(['secret']);
    expectVerdict('denied', { ...tuning, deniedCommands: ['shopctl'] }, ['shopctl "queue size"']);
  });
});

describe("an organization's secret path", () => {
  const tuning = { secretPaths: ['/srv/shop/private/', '*.license', '~/notes'] };

  it('holds however it is reached, with no exception for logs', () => {
    for (const command of [
      'cat /srv/shop/private/a.log',
      'cd /srv/shop && cat ./private/a',
      'cat /srv/*/p?ivate/a',
      'grep -r a /srv',
      'head /opt/a/b.license',
      'cat /home/ana/notes',
    ]) {
      expect(classify(command).verdict, command).to.equal('auto');
      expect(classify(command, tuning).categories, command).to.deep.equal(['secret']);
    }
    expectVerdict('auto', tuning, ['cat /srv/shop/private-beta.txt', 'ls /srv/shop/private']);
  });
});

describe('a denial', () => {
  it('may name a glob or `~`, which then stands for itself', () => {
    const patterns = { deniedCommands: ['rm -rf /*', 'rm -rf ~', `reboot ${'x'.repeat(1500)}`] };
    expect(validateTuning(patterns)).to.deep.equal([]);
    expectVerdict('denied', patterns, ['sudo rm -fr /*', 'rm -rf ~/']);
    expectVerdict('approval', patterns, ['rm -rf /tmp/*']);
  });

  const tuning = { deniedCommands: ['rm -rf /', 'systemctl stop sshd', 'reboot', 'dmesg'] };

  it('holds in any order of words, through wrappers, and for a read', () => {
    expectVerdict('denied', tuning, [
      '/bin/rm / -f -r',
      'rm -vfr //',
      'systemctl --now stop sshd.service',
      'uptime; sudo bash -c "nohup reboot"',
      'echo $(reboot)',
      'timeout 5 dmesg -T',
    ]);
    expect(classify('reboot', tuning).reason).to.include('denies `reboot`');
  });

  it('leaves other commands alone', () => {
    expectVerdict('approval', tuning, ['rm -rf /tmp/a', 'systemctl stop nginx']);
    expectVerdict('auto', tuning, ['last reboot', 'systemctl status sshd']);
  });
});

describe('a stored rule set', () => {
  const commands = readFileSync(new URL('fixtures/ruleSetCommands.txt', import.meta.url), 'utf8')
    .trim()
    .split('\n');
  const ruleSets = ['postgresql', 'mysql'];

  it('still lets its commands run on a machine that does not confine reads', () => {
    for (const command of commands) {
      expect(classify(command), command).to.include({ verdict: 'auto', onlyConfined: true });
      expect(classify(command, { ruleSets }), command).to.include({ verdict: 'auto', onlyConfined: false });
    }
  });

  it('covers no change and no other server', () => {
    const altered = commands.map((command) => command.replace(/"$/, '; DROP TABLE a"'));
    expectVerdict('approval', { ruleSets }, [...altered, ...commands.map((command) => `${command} -h db-2`)]);
  });
});

describe('validateTuning', () => {
  it('accepts a sound tuning', () => {
    const tuning = {
      readCommands: ['a b'],
      secretPaths: ['/a/*.b'],
      deniedCommands: ['rm -rf /'],
      ruleSets: ['mysql'],
    };

    expect(validateTuning(tuning)).to.deep.equal([]);
  });

  for (const [tuning, problem] of [
    [{ readCommands: ['a | b'] }, 'plain words'],
    [{ readCommands: ['./a'] }, 'absolute path'],
    [{ readCommands: ['a /etc/shadow'] }, 'reads a secret'],
    [{ readCommands: ['a'.repeat(2001)] }, 'longer than 2000'],
    [{ deniedCommands: ['rm $HOME'] }, 'no pipe, redirection or variable'],
    [{ deniedCommands: Array.from({ length: 501 }, () => 'a') }, 'more than 500'],
    [{ secretPaths: ['/*'] }, 'every file'],
    [{ secretPaths: ['/a/../b'] }, '`..`'],
    [{ secretPaths: [' '] }, 'empty'],
    [{ ruleSets: ['postgres'] }, 'postgresql, mysql'],
  ]) {
    it(`says what is wrong with ${JSON.stringify(tuning).slice(0, 40)}`, () => {
      expect(
        validateTuning(tuning)
          .map(({ text }) => text)
          .join(),
      ).to.include(problem);
    });
  }
});
