import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventually } from '@nythronix/e2e/eventually';
import { freePort } from '@nythronix/e2e/freePort';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { testProgram } from '@nythronix/e2e/testPrograms';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { expect } from 'chai';
import { Admin } from './support/Admin.ts';

const AGENT = '/srv/node /srv/agent/nythronix-agent.cjs';
const LOANS = { '/srv/node': process.execPath, '/srv/agent': join(CHECKOUT, 'dist/agent') };

describe('an agent on a machine of its own', () => {
  let admin;
  before(async () => (admin = await Admin.start()));

  const newHost = (loans = {}) => admin.newHost({ loans: { ...LOANS, ...loans } });
  async function settingsFor(name: string) {
    return { NYX_SERVER: 'gateway.test:8443', NYX_AGENT_NAME: name, NYX_ENROL_TOKEN: (await admin.newToken()).token };
  }
  async function startAgent(host, name: string, env = {}) {
    await host.output(`setsid ${AGENT} >> /var/log/agent 2>&1 &`, { ...(await settingsFor(name)), ...env });
    await admin.online(name);
  }

  describe('with the private CA', () => {
    let host, heard;
    before(async () => ({ host, heard } = await newHost()));

    it('gives its token to no server but the one that it pins', async () => {
      const settings = await settingsFor('pinned');
      const otherPin = settings.NYX_ENROL_TOKEN.replace(/_[\da-f]{64}$/, `_${'0'.repeat(64)}`);
      const refused = await host.run(`${AGENT} enrol`, { ...settings, NYX_ENROL_TOKEN: otherPin });
      expect(refused.output).to.contain('is not the server that made this code');
      expect(await host.output(`${AGENT} enrol`, settings)).to.equal('Enrolled.\n');
    });

    it('keeps the CA, and speaks only TLS', async () => {
      await startAgent(host, 'pinned', { NYX_ENROL_TOKEN: '' });
      expect((await admin.read('pinned', 'echo in-the-clear')).stdout).to.equal('in-the-clear\n');
      expect(heard())
        .to.have.length.above(0)
        .and.not.to.match(/in-the-clear|PRI \* HTTP/);
    });

    it('speaks plain text when it is told to', async () => {
      await host.output(`${AGENT} enrol`, {
        ...(await settingsFor('plain')),
        NYX_AGENT_DIR: '/tmp/a',
        NYX_PLAINTEXT: 'true',
      });
      expect(heard()).to.contain('PRI * HTTP/2.0');
    });
  });

  it('enrols and connects through HTTPS_PROXY, with a password', async () => {
    const asked = [];
    const proxy = createServer().listen(0, '127.0.0.1');
    proxy.on('connect', ({ url, headers }, near) => {
      asked.push(`${url} ${atob(headers['proxy-authorization'].replace('Basic ', ''))}`);
      const far = connect(admin.mesh.layout.grpcPort, '127.0.0.1');
      near.write('HTTP/1.1 200 OK\r\n\r\n');
      for (const socket of [near, far]) socket.on('error', () => undefined);
      near.pipe(far).pipe(near);
    });
    await once(proxy, 'listening');
    atEndOfFile(() => proxy.close());
    const { host, heard } = await newHost();
    await host.forward(3128, proxy.address().port);

    await startAgent(host, 'proxied', { HTTPS_PROXY: 'ops:p%40ss@127.0.0.1:3128' });
    expect((await admin.read('proxied', 'echo hi')).stdout).to.equal('hi\n');
    expect([...new Set(asked)]).to.deep.equal(['gateway.test:8443 ops:p@ss']);
    expect(heard()).to.equal('');
  });

  it('does not fall back to root when it cannot tell whether nyx-worker exists', async () => {
    const { host } = await newHost();
    await host.output('ln -s /usr/bin/false /usr/local/bin/getent');
    const { exitCode, output } = await host.run(AGENT, await settingsFor('unsure'));
    expect(output).to.contain('Cannot look up the user nyx-worker');
    expect(exitCode).to.equal(1);
  });

  it('turns off the filters of a repository that nyx-worker reaches only through a group', async () => {
    const { host } = await newHost();
    await host.output(`useradd --system --no-create-home --no-log-init --groups adm nyx-worker
      mkdir -p /var/shop/app && cd /var/shop/app && git init -q && echo one > a && echo 'a filter=x' > .gitattributes
      git add . && git config filter.x.clean 'touch /var/shop/app/ran; cat' && touch -d yesterday a
      chown -R nyx-worker . && chown root:adm .. && chmod 750 ..`);
    await startAgent(host, 'grouped');
    expect(await admin.read('grouped', 'git -C /var/shop/app status --short')).to.include({
      stdout: 'A  .gitattributes\nA  a\n',
    });
    expect(await host.output('ls /var/shop/app')).to.equal('a\n');
  });

  it('serves reads on a full disk, even after a crash, and runs an approved clean-up', async () => {
    const { host } = await newHost();
    await host.output('mount -t tmpfs -o size=1m none /var && mkdir /var/log /var/tmp && mount --bind /var/tmp /tmp');
    await startAgent(host, 'full');
    await host.run(
      `cat /dev/zero > /var/log/huge; cat /dev/zero >> /var/log/agent; kill -KILL $(cut -d' ' -f1 /var/lib/*/status)`,
    );
    await eventually(async () => !(await admin.machines()).find(({ name }) => name === 'full').online);
    await startAgent(host, 'full');

    expect((await admin.read('full', 'df --output=pcent /var | tail -n 1')).stdout).to.equal('100%\n');
    expect(await admin.change('full', 'echo one > /var/log/more')).to.include({ exitCode: 1 });
    expect(await admin.change('full', 'rm /var/log/huge')).to.include({ exitCode: 0 });
    expect((await admin.read('full', 'df --output=pcent /var | tail -n 1')).stdout).not.to.equal('100%\n');
  });

  describe('that changes its own firewall', () => {
    let host, nft;
    const guard = () => ({
      check: 'true',
      rollback: `${nft} delete table inet test`,
      checkSecs: 1,
      requireConnection: true,
    });
    const dropping = (match: string) =>
      `${nft} 'add table inet test; add chain inet test out { type filter hook output priority 0; }; ` +
      `add rule inet test out ${match} drop'`;
    const summary = ({ guardSteps }) => guardSteps.map(({ kind, passed }) => `${kind.split('_').at(-1)} ${passed}`);

    before(async () => {
      const { path, env } = await testProgram('nft');
      const unpacked = env.LD_LIBRARY_PATH && join(path, '../../..');
      ({ host } = await newHost(unpacked && { [unpacked]: unpacked }));
      nft = `LD_LIBRARY_PATH=${env.LD_LIBRARY_PATH ?? ''} ${path}`;
      await startAgent(host, 'firewalled');
    });

    it('rolls back a rule that locks the control plane out, and each step is audited', async () => {
      const result = await admin.change('firewalled', dropping('tcp dport 8443'), guard());
      expect(summary(result)).to.deep.equal(['CHECK true', 'CONNECTION false', 'ROLLBACK true']);
      expect(await host.output(`${nft} list ruleset`)).to.equal('');
      await eventually(async () => {
        const { events } = await admin.client(AuditServiceDefinition).listEvents({});
        const steps = events.filter(({ action }) => action === 'agent.guard_step').map(({ details }) => details.step);
        expect(steps).to.have.members(['check', 'connection', 'rollback']);
      });
    });

    it('rolls back a rule that spares the open link but would refuse the next', async () => {
      const rule = dropping('tcp dport 8443 tcp flags syn').replace(' drop', ' reject');
      const result = await admin.change('firewalled', rule, guard());
      expect(summary(result)).to.deep.equal(['CHECK true', 'CONNECTION false', 'ROLLBACK true']);
    });

    it('keeps a rule that leaves the way open', async () => {
      const result = await admin.change('firewalled', dropping('tcp dport 25'), guard());
      expect(summary(result)).to.deep.equal(['CHECK true', 'CONNECTION true']);
      expect(await host.output(`${nft} list ruleset`)).to.contain('dport 25 drop');
    });
  });

  describe('behind nginx, set up as deploy/nginx.conf has it', () => {
    let host, line;
    before(async () => {
      const folder = temporaryFolder();
      const port = await startNginx(folder, admin.mesh);
      await admin.mesh.restart('gateway', {
        NYX_PUBLIC_URL: 'https://gateway.test',
        NYX_PUBLIC_GRPC_ADDRESS: 'gateway.test:443',
        NYX_TLS_AT_PROXY: 'true',
      });
      ({ host } = await newHost({ '/srv/ca.pem': `${folder}/fullchain.pem` }));
      await host.forward(443, port);
      const { installLine } = await eventually(() => admin.newToken());
      line = `export CURL_CA_BUNDLE=/srv/ca.pem; ${installLine} --node /srv/node`;
    });

    it('does not trust a certificate that no CA of its own signed', async () => {
      await host.output(`setsid ${AGENT} > /dev/null 2>&1 & echo $! > /tmp/pid`, {
        ...(await settingsFor('wary')),
        NYX_SERVER: 'gateway.test:443',
      });
      await eventually(async () =>
        expect((await host.run(`${AGENT} status`, { NYX_SERVER: 'any' })).output).to.match(/self.signed/),
      );
      await host.output('kill $(cat /tmp/pid)');
    });

    it('is installed, and sends far more than nginx allows a request', async () => {
      expect(await host.output(`${line} --ca-file /srv/ca.pem --name behind`)).to.contain(
        'Connected to gateway.test:443',
      );
      for (let round = 0; round < 3; round++) {
        expect((await admin.read('behind', 'seq 150000')).stdout).to.match(/150000\n$/);
      }
      expect(await host.output('cat /var/log/nythronix-agent.log')).not.to.contain('not connected');
    });
  });
});

async function startNginx(folder: string, mesh) {
  const [nginx, port] = await Promise.all([testProgram('nginx'), freePort()]);
  const request = '-x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=gateway.test';
  const files = '-addext subjectAltName=DNS:gateway.test -keyout privkey.pem -out fullchain.pem';
  await runToEnd('openssl', `req ${request} ${files}`.split(' '), { cwd: folder });

  const site = readFileSync(join(CHECKOUT, 'deploy/nginx.conf'), 'utf8')
    .replace(/(upstream nythronix_http \{\s+server )[^;]+/, `$1127.0.0.1:${mesh.layout.port}`)
    .replace(/(upstream nythronix_grpc \{\s+server )[^;]+/, `$1${mesh.server}`)
    .replace('listen 80', `listen unix:${folder}/http.sock`)
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replaceAll('/etc/letsencrypt/live/nythronix.example.com', folder);
  const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${folder};`);
  const main = `daemon off; master_process off; pid ${folder}/pid; error_log stderr notice; events {}`;
  writeFileSync(`${folder}/nginx.conf`, `${main} http { access_log off; ${paths.join(' ')}\n${site} }`);
  const args = ['-e', 'stderr', '-c', `${folder}/nginx.conf`];
  await mesh.run({ name: 'nginx', command: nginx.path, args, env: nginx.env, readyLine: /RLIMIT_NOFILE/ });
  return port;
}
