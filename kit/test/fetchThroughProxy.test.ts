import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect } from 'chai';
import { getGlobalDispatcher, setGlobalDispatcher } from 'undici';
import { fetchThroughProxy } from '../src/client/fetchThroughProxy.ts';

describe('fetch behind a proxy', () => {
  const original = getGlobalDispatcher();
  afterEach(() => setGlobalDispatcher(original));

  it('goes through it, but not to this machine', async () => {
    const tunnels = [];
    const proxy = createServer((_, response) => response.end('direct')).listen(0, '127.0.0.1');
    proxy.on('connect', ({ url }, socket) => {
      tunnels.push(url);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    await once(proxy, 'listening');
    const address = `127.0.0.1:${proxy.address().port}`;
    fetchThroughProxy({ HTTPS_PROXY: address, HTTP_PROXY: address });

    await fetch('https://model.invalid/v1').catch(String);
    const local = await (await fetch(`http://${address}`)).text();
    proxy.close();

    expect(tunnels).to.deep.equal(['model.invalid:443']);
    expect(local).to.equal('direct');
  });

  it('names a setting that is not an HTTP proxy', () => {
    expect(() => fetchThroughProxy({ https_proxy: 'socks5://proxy:1080' })).to.throw('HTTPS_PROXY: it must look like');
  });
});
