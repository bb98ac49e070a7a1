import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect } from 'chai';
import { isPublicAddress, outsideFetch } from '../src/service/outsideFetch.ts';

describe('a fetch for addresses that an organization supplies', () => {
  const paths: unknown[] = [];
  const server = createServer(({ url }, response) => {
    paths.push(url);
    response.writeHead(302, { location: '/elsewhere' }).end();
  });
  const urlAt = (host: string) => `http://${host}:${(server.address() as AddressInfo).port}/hook`;

  before(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  after(() => server.close().closeAllConnections());

  it('refuses a private host, however it is written, before anything is sent', async () => {
    const fetch = outsideFetch({ hosts: [], settingName: 'NYX_ALLOWED' });
    for (const host of ['localhost', '127.0.0.1', '2130706433', '[::ffff:127.0.0.1]']) {
      const refusal: unknown = await fetch(urlAt(host)).catch((error: unknown) => error);
      expect(refusal, host).to.include({ code: 'network.private_address' });
    }
    expect(paths).to.be.empty;
  });

  it('reaches a host that the settings allow, and follows no redirect', async () => {
    const response = await outsideFetch({ hosts: ['LocalHost'], settingName: 'NYX_ALLOWED' })(urlAt('localhost'));
    expect(response.status).to.equal(302);
    expect(paths).to.deep.equal(['/hook']);
  });

  it('goes through a proxy on a private address, and still sends it no private host', async () => {
    const tunnels = [];
    server.on('connect', ({ url }, socket) => {
      tunnels.push(url);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    const env = { HTTPS_PROXY: new URL(urlAt('localhost')).origin };
    const fetch = outsideFetch({ hosts: [], settingName: 'NYX_ALLOWED' }, env);

    await fetch('https://hooks.invalid/').catch(String);
    for (const host of ['localhost', '127.0.0.2']) {
      const refusal: unknown = await fetch(urlAt(host).replace('http', 'https')).catch((error: unknown) => error);
      expect(refusal, host).to.include({ code: 'network.private_address' });
    }
    expect(tunnels).to.deep.equal(['hooks.invalid:443']);
  });

  it('tells public addresses from the rest', () => {
    expect(['10.0.0.1', '172.16.0.1', '169.254.0.1', '100.64.0.1', '0.0.0.0', 'fd00::1', '::1'].filter(isPublicAddress))
      .to.be.empty;
    expect(['11.0.0.1', '2a00::1'].map(isPublicAddress)).to.deep.equal([true, true]);
  });
});
