import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventually } from '@nythronix/e2e/eventually';
import { startMesh } from '@nythronix/e2e/mesh';
import { selfSignedCertificate } from '@nythronix/e2e/selfSignedCertificate';
import { TestProxy } from '@nythronix/e2e/TestProxy';
import { IntegrationServiceDefinition } from '@nythronix/proto/chat';
import { SingleSignOnServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';

describe('a control plane behind a proxy, with a private CA', () => {
  const paths = [];
  let owner, origin;

  before(async () => {
    const [{ cert, key, certFile }, proxy] = [await selfSignedCertificate('outside.test'), await TestProxy.start()];
    const outside = createServer({ cert, key }, ({ url }, response) => {
      paths.push(url);
      response.setHeader('content-type', 'application/json').end(JSON.stringify({ issuer: origin }));
    });
    await once(outside.listen(0, '127.0.0.1'), 'listening');
    atEndOfFile(() => outside.close().closeAllConnections());
    // Only the proxy knows this name.
    origin = `https://outside.test:${outside.address().port}`;
    const env = { https_proxy: proxy.url, NODE_EXTRA_CA_CERTS: certFile };
    ({ owner } = await (await startMesh({ only: ['gateway', 'svc-chat'], env })).newOrganization());
  });

  it('reaches an identity provider', async () => {
    const request = { provider: { issuer: origin, clientId: 'nythronix' }, clientSecret: 'a secret' };
    await owner.client(SingleSignOnServiceDefinition).setSingleSignOn(request);

    expect(paths).to.include('/.well-known/openid-configuration');
  });

  it("reaches a notifier's receiver", async () => {
    const service = owner.client(IntegrationServiceDefinition);
    const request = { requestId: randomUUID(), name: 'hook', kind: 'NOTIFIER_KIND_WEBHOOK', url: `${origin}/hook` };
    await service.createNotifier(request);
    await service.testNotifier({ notifier: 'hook' });

    await eventually(() => paths.includes('/hook'));
  });
});
