import { expect } from 'chai';
import { classify, validateTuning } from '../src/index.ts';
import { judgeRead } from '../src/reads/judgeRead.ts';
import { needsOf } from '../src/reads/needsOf.ts';
import { READ_RULES } from '../src/rules/index.ts';
import { literalWord } from '../src/shell/shellWord.ts';
import { compileTuning } from '../src/tuning.ts';

function needs(command, readCommands = []) {
  const argv = command.split(' ');
  return needsOf(argv, judgeRead(argv.map(literalWord)), '/', compileTuning({ readCommands }));
}

describe('what a read needs', () => {
  it('follows the options, and looks through a wrapper', () => {
    expect(needs('ss -tn')).to.deep.equal(['netlink']);
    expect(needs('timeout 5 ss -tnp')).to.deep.equal(['netlink', 'descriptors']);
    expect(needs('uptime')).to.deep.equal([]);
  });

  it("includes other processes' files only when it names them", () => {
    expect(needs('ls -l /proc/1/fd')).to.have.members(['names', 'procFiles', 'descriptors']);
    expect(needs('cat /proc/1/io')).to.have.members(['logs', 'procFiles']);
    expect(needs('cat /proc/meminfo')).to.deep.equal(['logs']);
  });

  it("is never a part of root's view for an organization's rule", () => {
    expect(needs('iptables -F', ['iptables -F'])).to.have.members(['netlink', 'network']);
    expect(validateTuning({ readCommands: ['needs=names shopctl'] })[0].text).to.include('Valid ones: network');
  });

  it("is a socket for an organization's rule only if it asks, or its program is a client", () => {
    const rules = ['shopctl status', 'Needs=Network shopctl ping', 'redis-cli ping'];
    expect(validateTuning({ readCommands: rules })).to.deep.equal([]);
    expect(classify('shopctl ping', { readCommands: rules }).verdict).to.equal('auto');
    expect(needs('shopctl status', rules)).to.deep.equal([]);
    expect(needs('shopctl ping', rules)).to.deep.equal(['network']);
    expect(needs('redis-cli ping', rules)).to.deep.equal(['network', 'unixSocket']);
  });
});

describe('a rule that holds only on a confined machine', () => {
  const rule = READ_RULES.find(({ program }) => program === 'uptime');
  before(() => (rule.onlyConfined = true));
  after(() => delete rule.onlyConfined);

  it('marks every read that uses it', () => {
    expect(classify('echo a; timeout 5 uptime | cat')).to.include({ verdict: 'auto', onlyConfined: true });
    expect(classify('echo uptime')).to.include({ verdict: 'auto', onlyConfined: false });
  });
});

describe('a read rule that switches user', () => {
  for (const rule of ['sudo nginx -t', '/usr/bin/sudo -u app shopctl', 'timeout 5 doas shopctl']) {
    it(`is refused, and asks if it was stored earlier: ${rule}`, () => {
      expect(validateTuning({ readCommands: [rule] })[0].text).to.include('switches user');
      expect(classify(rule, { readCommands: [rule] }).verdict).to.equal('approval');
    });
  }
});
