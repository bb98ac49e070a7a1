import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:tls';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { expect } from 'chai';
import { connectedAgent } from './support/agentProcess.ts';

const listen = (server) =>
  new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(server.address().port)));

describe('a probe on the agent', () => {
  const knownMachines = [{ name: 'web-1.invalid', address: '127.0.0.1' }];
  let server, web, tls, port, tlsPort, requests, received, serverName;
  before(async () => {
    const T = temporaryFolder();
    execFileSync('openssl', `req -x509 -newkey ed25519 -nodes -subj /CN=shop -keyout ${T}/k -out ${T}/c`.split(' '), {
      stdio: 'ignore',
    });
    web = createServer(({ method, url, headers }, response) => {
      requests.push(`${method} ${headers.host?.replace(/:\d+/, '')}${url}`);
      if (url === '/status') response.writeHead(302, { location: '/flush' });
      response.end('ok');
    });
    tls = createTlsServer({ key: readFileSync(`${T}/k`), cert: readFileSync(`${T}/c`) }, (socket) => {
      serverName = socket.servername;
      socket.on('data', (bytes) => (received += bytes));
    });
    [port, tlsPort] = [await listen(web), await listen(tls)];
    ({ server } = await connectedAgent());
  });
  beforeEach(() => ([requests, received] = [[], '']));
  after(() => [web, tls].forEach((one) => one.close()));

  it('asks for a health path, as people type it', async () => {
    expect(await server.read(`curl -s localhost:${port}/healthz`)).to.include({ stdout: 'ok', exitCode: 0 });
    expect(await server.read(`curl -sS -o /dev/null -w '%{http_code}' http://127.0.0.1:${port}/`)).to.include({
      stdout: '200',
      stderr: '',
    });
    expect(await server.read(`timeout 5 wget -qO- localhost:${port}/metrics`)).to.include({ stdout: 'ok' });
    expect(await server.read('getent hosts localhost')).to.include({ exitCode: 0 });
  });

  it("reaches a machine's name at the server's address for it", async () => {
    for (const client of ['curl -s', 'wget -qO-']) {
      await server.read(`${client} http://web-1.invalid:${port}/health`, { tuning: { knownMachines } });
    }
    expect(requests).to.deep.equal(['GET web-1.invalid/health', 'GET web-1.invalid/health']);
  });

  it('follows no redirect', async () => {
    for (const client of ['curl -sL', 'wget -qO-']) await server.read(`${client} localhost:${port}/status`);
    expect(requests).to.deep.equal(['GET localhost/status', 'GET localhost/status']);
  });

  it('sends nothing that is piped to it', async () => {
    const command = `echo FLUSHALL | openssl s_client -connect web-1.invalid:${tlsPort} | openssl x509 -noout -subject`;
    expect((await server.read(command, { tuning: { knownMachines } })).stdout).to.contain('shop');
    expect({ received, serverName }).to.deep.equal({ received: '', serverName: 'web-1.invalid' });
  });

  it('takes an added target, unless the machine is reads-only', async () => {
    const tuning = { probeTargets: [`http://localhost:${port}/query`] };
    const command = `curl -sG localhost:${port}/query --data-urlencode 'q=up{job="a"}'`;
    expect(await server.read(command, { tuning })).to.include({ stdout: 'ok' });

    const { server: strict } = await connectedAgent({ env: { NYX_READS_ONLY: 'true' } });
    await strict.read(command, { tuning });
    expect(requests).to.have.length(1);
    expect(await strict.read(`curl -s web-1.invalid:${port}`, { tuning: { knownMachines } })).to.include({
      stdout: 'ok',
    });
  });
});
