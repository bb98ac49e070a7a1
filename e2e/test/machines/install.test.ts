import { machine as cpuType } from 'node:os';
import { rejectionOf } from '@nythronix/e2e/rejectionOf';
import { EnrolmentServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';
import { Admin } from './support/Admin.ts';

const SETTINGS = '/etc/nythronix/agent.env';
const FOOTPRINT =
  'find /etc /opt /usr/local /var -iname "*nythronix*" -o -name "*nyx*"; grep -h nyx /etc/passwd /etc/group; true';

describe('the install line', () => {
  let admin, host, line, token;
  /** Shadows a program of the host while a script runs. */
  const withFake = (name: string, body: string, script: string) =>
    host.run(`printf '#!/bin/sh\\n%s\\n' "$BODY" > $FAKE; chmod +x $FAKE; ${script}; s=$?; rm $FAKE; exit $s`, {
      FAKE: `/usr/local/bin/${name}`,
      BODY: body,
    });
  const onOtherCpu = (script: string) => withFake('uname', '[ $1 = -m ] && echo riscv64 || echo Linux', script);

  before(async () => {
    // As the manual lets other machines in: under the private CA, which curl does not know.
    admin = await Admin.start({ NYX_PUBLIC_URL: 'https://gateway.test:8080', NYX_TLS_CABINET: 'true' });
    // The host's only Node is out of the way, where the script does not look.
    ({ host } = await admin.newHost({ loans: { '/srv/node': process.execPath } }));
    await host.output('[ ! -e /usr/bin/node ] || mount --bind /dev/null /usr/bin/node');
    ({ installLine: line, token } = await admin.newToken({ labels: { role: 'web' } }));
  });

  describe('when it cannot go on', () => {
    afterEach(async () => expect(await host.output(FOOTPRINT), 'what it left').to.equal(''));
    const expectFailure = ({ exitCode, output }, cause: string) => {
      expect(output).to.contain(cause);
      expect(exitCode).to.equal(1);
    };

    it('names a wrong option, or what an option lacks', async () => {
      expectFailure(await host.run(`${line} --dokcer`), '--dokcer is not an option');
      expectFailure(await host.run(`${line} --name`), '--name needs a value');
      expectFailure(await host.run(`${line} --docker`), 'needs the group docker');
    });

    it('asks an ordinary user for root', async () => {
      const asVisitor = 'setpriv --reuid=1500 --regid=1500 --clear-groups --no-new-privs sh -c "$LINE"';
      expect((await host.run(asVisitor, { LINE: line })).output).to.match(/Run this as root|sudo:/);
    });

    it('runs no script that was changed on the way', async () => {
      expectFailure(await withFake('curl', 'echo "touch /etc/nythronix" > $2', line), 'did NOT match');
    });

    it('unpacks no download that was changed on the way', async () => {
      const curl = 'case "$*" in *.tar.gz) echo other | gzip;; *) exec /usr/bin/curl "$@";; esac';
      expectFailure(await withFake('curl', curl, line), 'does not match its checksum');
    });

    it('asks for Node on a CPU type that has no build', async () => {
      expectFailure(await onOtherCpu(line), 'no build for riscv64, and there is no Node');
    });

    it("refuses BusyBox's setpriv, which can't change the user", async () => {
      const busybox = 'echo "setpriv: unrecognized option: version" >&2; exit 1';
      expectFailure(await withFake('setpriv', busybox, line), 'apk add setpriv');
    });

    it('says why a token was refused', async () => {
      const { installLine, enrolmentToken } = await admin.newToken();
      await admin.client(EnrolmentServiceDefinition).revokeEnrolmentToken({ enrolmentTokenId: enrolmentToken.id });
      expectFailure(await host.run(`${installLine} --node /srv/node`), 'This enrolment token is revoked');
    });
  });

  describe('on a machine with no Node', () => {
    let output, machine;
    before(async () => {
      // An admin's shell often has a strict umask, and may have settings meant for something else.
      output = await host.output(`umask 077; ${line} --name=web-1 --logs --inspect`, { NYX_SERVER: 'elsewhere:1' });
      machine = await admin.online('web-1');
    });

    it('says that the agent connected, and the machine shows what it is', () => {
      expect(output).to.contain('Connected to gateway.test:8443 as web-1.');
      expect(machine.labels).to.deep.equal({ role: 'web' });
      const facts = {
        runAs: 'nyx-worker',
        groups: ['nyx-worker', 'adm'],
        sudo: '',
        confinement: 'CONFINEMENT_FULL',
        inspects: true,
        architecture: cpuType(),
      };
      expect(machine.facts).to.deep.include(facts);
    });

    it('keeps the token nowhere, and writes a unit', async () => {
      const holders = `grep -rlsF ${token} /etc /opt/*/*.sh /var /proc/[0-9]*/environ; true`;
      expect(await host.output(holders)).to.equal('');
      const unit = await host.output('cat /etc/systemd/system/nythronix-agent.service');
      expect(unit).to.contain('ExecStart=/usr/local/bin/nythronix-agent run');
    });

    it("runs reads and changes as nyx-worker, with its groups and none of root's", async () => {
      const identity = await host.output('id nyx-worker');
      expect((await admin.read('web-1', 'id')).stdout).to.equal(identity);
      const change = await admin.change('web-1', 'id > /dev/stderr; pwd; grep CapEff /proc/self/status');
      expect(change).to.include({ stderr: identity, stdout: '/var/lib/nyx-worker\nCapEff:\t0000000000000000\n' });
    });

    it('lets a set-user-ID program raise a change, but not a read', async () => {
      await host.output('install -m 4755 /usr/bin/whoami /usr/local/bin/whoami');
      expect((await admin.read('web-1', 'whoami')).stdout).to.equal('nyx-worker\n');
      expect((await admin.change('web-1', 'whoami > /dev/stdout')).stdout).to.equal('root\n');
    });

    it("keeps the agent's credential, settings and environment even from an approved command", async () => {
      const paths = ['/var/lib/nythronix-agent/credential', SETTINGS, '/proc/$PPID/environ'];
      const { stdout, stderr } = await admin.change('web-1', `cat ${paths.join(' ')}`);
      expect(stdout).to.equal('');
      expect(stderr.match(/Permission denied/g)).to.have.length(paths.length);
    });

    it('lets a read see the names in a closed folder, and not the content', async () => {
      await host.output('mkdir -p /root/open && echo seen > /root/open/plan && chmod 700 /root');
      expect((await admin.read('web-1', 'ls /root/open')).stdout).to.equal('plan\n');
      expect((await admin.read('web-1', 'cd /root/open; cat plan')).stdout).to.equal('');
    });

    it("upgrades with its spent token, as the same machine, and keeps the owner's choices", async () => {
      await host.output(`printf 'nyx_log_level = warn\\r\\nNYX_READS_ONLY=false' >> ${SETTINGS}`);
      await host.output('echo old > /opt/nythronix-agent/nythronix-agent.cjs; ln -s /srv/node /usr/local/bin/node');
      const { output } = await onOtherCpu(`${line} --reads-only`);
      expect(output).to.contain('will run on /usr/local/bin/node').and.to.contain('as web-1.');
      expect(await host.output(`cat ${SETTINGS}`)).to.contain('nyx_log_level = warn');
      const upgraded = await admin.online('web-1');
      expect(upgraded.id).to.equal(machine.id);
      expect(upgraded.facts).to.deep.include({ readsOnly: true, groups: ['nyx-worker', 'adm'] });
      expect((await rejectionOf(admin.change('web-1', 'touch /tmp/made'))).code).to.equal('machine.reads_only');
    });

    it('enrols afresh once revoked, and takes options back', async () => {
      await admin.client(EnrolmentServiceDefinition).revokeMachine({ machineId: machine.id });
      await host.output(
        `${(await admin.newToken()).installLine} --node /srv/node --name web-2 --no-logs --no-inspect --no-reads-only`,
      );
      expect((await admin.online('web-2')).facts).to.deep.include({
        readsOnly: false,
        inspects: false,
        groups: ['nyx-worker'],
      });
    });

    it('then does not lend a read the sight of root, in a glob or a cd', async () => {
      expect((await admin.read('web-2', 'echo /root/*')).stdout).to.equal('/root/*\n');
      expect((await admin.read('web-2', 'cd /root/open; cat plan')).stdout).to.equal('');
    });

    it('becomes a new machine when told to, as a clone must', async () => {
      await host.output(`${(await admin.newToken()).installLine} --node /srv/node --name web-3 --re-enrol`);
      await admin.online('web-3');
    });

    it('uninstalls without the gateway, and leaves nothing', async () => {
      expect(await host.output('nythronix-agent uninstall')).to.contain('The agent is removed');
      expect(await host.output(FOOTPRINT)).to.equal('');
      expect(await host.output('grep -ls "agent[.]cjs" /proc/[0-9]*/cmdline; true')).to.equal('');
    });
  });
});
