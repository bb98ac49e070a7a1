import { expect } from 'chai';
import { looksLikeRead, plainReadOf } from '../src/plainRead.ts';

describe('the plain read of a command', () => {
  const plain = {
    'du -sh /var/* 2>/dev/null | sort -h': 'du -sh /var/* | sort -h',
    'ls /a 2> /dev/null; ls /b 2>>/dev/null || echo none': 'ls /a; ls /b || echo none',
    "grep 'é 2>/dev/null' /etc/hosts 2>/dev/null": "grep 'é 2>/dev/null' /etc/hosts",
    'cat </dev/null': 'cat',
    'sudo df -h': 'df -h',
    'sudo -n -u root systemctl status nginx 2>/dev/null && sudo tail /var/log/syslog':
      'systemctl status nginx && tail /var/log/syslog',
    'sudo ps aux': 'ps aux',
    'sudo crontab -l -u shop': 'crontab -l -u shop',
    'sudo -u postgres psql -c "SELECT * FROM pg_locks"': 'psql -d postgres -c "SELECT * FROM pg_locks"',
    "sudo -iu postgres psql shop -c '\\dt'": "psql shop -c '\\dt'",
    'sudo -u postgres pg_lsclusters': 'pg_lsclusters',
  };
  for (const [command, read] of Object.entries(plain)) {
    it(`is ${read}`, () => expect(plainReadOf(command)).to.equal(read));
  }

  it('is absent where the answer would differ, or the rest is no read', () => {
    const commands = [
      'df -h',
      'sudo whoami',
      'sudo id',
      'sudo ps',
      'sudo crontab -l',
      'sudo podman ps',
      'sudo kubectl get pods',
      'sudo systemctl --user status',
      'sudo find /srv -writable',
      'sudo -u shop ls /srv',
      'sudo -u postgres ls',
      'sudo -b df',
      'sudo cat /etc/shadow',
      'sudo systemctl restart nginx',
      'rm /tmp/x 2>/dev/null',
      'ls >/dev/null',
      'ls 2>/dev/null2',
      'ls 2>&1 2>/dev/null | wc -l',
      'ls | wc -l </dev/null',
      'echo $(id) 2>/dev/null',
    ];
    expect(commands.filter((command) => plainReadOf(command))).to.deep.equal([]);
  });

  it("follows the organization's rules", () => {
    const tuning = { readCommands: ['shopctl status'], deniedCommands: ['df'] };
    expect(plainReadOf('shopctl status 2>/dev/null', tuning)).to.equal('shopctl status');
    expect(plainReadOf('sudo shopctl status', tuning)).to.equal(undefined);
    expect(plainReadOf('sudo df', tuning)).to.equal(undefined);
    expect([looksLikeRead('shopctl status', tuning), looksLikeRead('shopctl status')]).to.deep.equal([true, false]);
  });
});
