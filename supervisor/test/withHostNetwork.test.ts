import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { selfSignedCertificate } from '@nythronix/e2e/selfSignedCertificate';
import { StandInContainer } from '@nythronix/e2e/StandInContainer';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { TestProxy } from '@nythronix/e2e/TestProxy';
import { expect } from 'chai';
import { withHostNetwork } from '../src/drivers/withHostNetwork.ts';
import { TEMPLATE } from './support/driverContract.ts';

/** Calls out as a worker does. */
const FETCH = `
  (await import('@nythronix/kit/client/fetchThroughProxy')).fetchThroughProxy(process.env);
  console.log(await (await fetch(process.argv[1])).text());`;

describe("a worker's container", () => {
  it("reaches a model under a private CA through the supervisor's proxy, given the system's whole bundle", async () => {
    const [{ cert, key }, proxy] = [await selfSignedCertificate('model.test'), await TestProxy.start()];
    const model = createServer({ cert, key }, (_, response) =>
      response.setHeader('connection', 'close').end('an answer'),
    );
    await once(model.listen(0, '127.0.0.1'), 'listening');
    const folder = temporaryFolder();
    const bundle = join(folder, 'bundle.pem');
    writeFileSync(bundle, `\uFEFF# All CAs\n${[...rootCertificates, cert].join('\n')}`.replaceAll('\n', '\r\n'));
    const address = `model.test:${model.address().port}`;
    const program = ['node', '--import=tsx', '--input-type=module', '-e', FETCH, `https://${address}`];

    const { command, env } = withHostNetwork(
      { ...TEMPLATE, command: program },
      { https_proxy: proxy.url, NO_PROXY: '.corp', NODE_EXTRA_CA_CERTS: bundle },
    );
    const container = new StandInContainer(command, { ...env, TMPDIR: folder }, CHECKOUT);
    await container.ended;
    model.close();

    expect(container.output.map(({ data }) => data).join('')).to.equal('an answer\n');
    expect(proxy.tunnels).to.deep.equal([address]);
    expect(env.no_proxy.split(',')).to.include.members(['.corp', 'gateway', 'host.docker.internal']);
  });

  it('stays as it is with neither, and a missing file of CAs is named', () => {
    expect(withHostNetwork(TEMPLATE, { HTTPS_PROXY: '', NO_PROXY: 'litellm,' })).to.deep.equal(TEMPLATE);
    expect(() => withHostNetwork(TEMPLATE, { NODE_EXTRA_CA_CERTS: '/missing.pem' })).to.throw(/CA_CERTS.*missing\.pem/);
  });
});
