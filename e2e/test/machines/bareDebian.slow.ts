// npm run test:install. It needs root, and takes minutes to fetch Debian.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventually } from '@nythronix/e2e/eventually';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { eventText, kindText } from '@nythronix/kit/common/historyText';
import { HistoryServiceDefinition } from '@nythronix/proto/exec';
import { expect } from 'chai';
import { Admin } from './support/Admin.ts';
import { makeDebian } from './support/debianRoot.ts';

/** An empty control group below this process's own, for the guest's systemd to manage. */
function newControlGroup() {
  const mount = /^\S+ (\S+) cgroup2 /m.exec(readFileSync('/proc/mounts', 'utf8'))[1];
  const own = /^0::(.*)/m.exec(readFileSync('/proc/self/cgroup', 'utf8'))[1];
  const group = mkdtempSync(join(mount, own, 'nyx-test-'));
  const remove = (folder: string) => {
    for (const entry of readdirSync(folder, { withFileTypes: true }))
      if (entry.isDirectory()) remove(join(folder, entry.name));
    rmdirSync(folder);
  };
  atEndOfFile(() => eventually(() => remove(group)));
  return group;
}

describe('the install line on a bare Debian with systemd', () => {
  let admin, root, host, line, id;
  const mainPid = async () => (await host.output('systemctl show --value -p MainPID nythronix-agent')).trim();
  const asOps = (options: string) => host.output('su ops -c "$LINE"', { LINE: `${line} ${options}` });

  async function boot() {
    ({ host } = await admin.newHost({ root, bootIn: newControlGroup() }));
    await eventually(() => host.output('systemctl is-active multi-user.target'));
  }

  before(async () => {
    root = await makeDebian(join(temporaryFolder(), 'debian'), ['systemd', 'sudo', 'curl', 'openssh-server']);
    admin = await Admin.start();
    await boot();
    await host.output('useradd -m ops; groupadd docker; echo "ops ALL=(ALL) NOPASSWD: ALL" > /etc/sudoers.d/ops');
    line = (await admin.newToken()).installLine;
  });

  it('installs for an ordinary user with sudo, where there is no Node', async () => {
    expect((await host.run('command -v node')).stdout).to.equal('');
    expect(await asOps('--logs --docker --sudo')).to.contain('Connected to gateway.test:8443 as test-host.');
    const machine = await admin.online('test-host');
    id = machine.id;
    expect(machine.facts).to.include({ runAs: 'nyx-worker', sudo: '(ALL : ALL) NOPASSWD: ALL' });
    expect(machine.facts.groups).to.have.members(['nyx-worker', 'adm', 'systemd-journal', 'docker']);
    expect(await host.output('systemd-analyze verify nythronix-agent.service')).to.equal('');
  });

  it('lets a read see the journal, and an approved command use sudo', async () => {
    expect((await admin.read(id, 'journalctl -u nythronix-agent')).stdout).to.contain('"connected"');
    expect((await admin.change(id, 'sudo whoami')).stdout).to.equal('root\n');
    expect((await admin.read(id, 'journalctl')).stdout).not.to.match(/nyxenr_|REDACTED:nythronix/);
  });

  it("reads the history from systemd's, sshd's and dpkg's own records", async () => {
    await host.output(`set -e
      systemd-run --unit=shop sleep 1000; systemctl restart shop; systemd-run --unit=broken false
      mkdir -p /tmp/shop/DEBIAN /etc/private; chmod 700 /etc/private; echo 1 > /etc/shop.conf
      for version in 1 2; do
        printf 'Package: shop\\nVersion: %s\\nArchitecture: all\\n' $version > /tmp/shop/DEBIAN/control
        dpkg-deb -b /tmp/shop /tmp/shop.deb; dpkg -i /tmp/shop.deb
      done
      su ops -c 'cd; mkdir .ssh; ssh-keygen -qN "" -f key; cp key.pub .ssh/authorized_keys
        ssh -i key -o StrictHostKeyChecking=no 127.0.0.1 true'`);
    await eventually(async () => {
      const { events, gaps } = await admin
        .client(HistoryServiceDefinition)
        .getHistory({ requestId: randomUUID(), machine: id });
      expect(events.map((event) => `${kindText(event)}: ${eventText(event)}`)).to.include.members([
        'unit restarted: shop.service',
        'unit failed: broken.service exit-code',
        'package installed: shop 1',
        'package updated: shop 1 → 2',
        'file changed: /etc/shop.conf',
        'login: ops 127.0.0.1',
      ]);
      expect(gaps.find(({ code }) => code === 'history.denied').message).to.include('Files under /etc');
    });
  });

  it('is started again after a crash', async () => {
    const before = await mainPid();
    await host.output(`kill -KILL ${before}`);
    await eventually(async () => ![before, '0'].includes(await mainPid()));
    await host.output('nythronix-agent status --wait');
  });

  it('upgrades, and spares what a command left running', async () => {
    const child = (await admin.change(id, 'sleep 1000 & echo $!')).stdout.trim();
    const before = await mainPid();
    await asOps('--no-sudo --no-docker');
    expect(await mainPid()).not.to.equal(before);
    await host.output(`kill ${child}`);
    expect((await admin.online('test-host')).facts).to.deep.include({ sudo: '' });
    expect((await admin.change(id, 'sudo whoami')).exitCode).to.equal(1);
  });

  it('says what is wrong with an edited setting, and does not run', async () => {
    await host.output('echo NYX_READ_ONLY=true >> /etc/nythronix/agent.env; systemctl restart nythronix-agent');
    await eventually(() => host.output('systemctl is-failed nythronix-agent'));
    expect((await host.run('nythronix-agent status')).output).to.contain('NYX_READ_ONLY is not a setting');
    await host.output('sed -i /NYX_READ_ONLY/d /etc/nythronix/agent.env');
  });

  it('comes back after a reboot', async () => {
    await host.stop();
    await boot();
    await host.output('nythronix-agent status --wait');
    expect((await admin.read(id, 'whoami')).stdout).to.equal('nyx-worker\n');
  });

  it('uninstalls', async () => {
    expect(await asOps('--uninstall')).to.contain('The agent is removed');
    expect(
      await host.output('find /etc /opt /usr/local /var/lib -name "*nythronix*"; getent passwd nyx-worker; true'),
    ).to.equal('');
    expect(existsSync(`${root}/var/lib/nyx-worker`)).to.equal(false);
  });
});
