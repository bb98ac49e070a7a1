import { eventually } from '@nythronix/e2e/eventually';
import { startMesh } from '@nythronix/e2e/mesh';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { expect } from 'chai';
import { Metadata } from 'nice-grpc';
import { codeOf, createKey, openStream } from './support/calls.ts';

describe("the gateway's limits", () => {
  let mesh: TestMesh;
  let quiet: TestOrganization;

  /** The messages of the refusals among so many calls, made one after another. */
  async function refusalsAmong(count: number, token: string, metadata = Metadata()): Promise<string[]> {
    const audit = mesh.connect(token).client(AuditServiceDefinition);
    const refusals: string[] = [];
    for (let call = 0; call < count; call++) {
      await audit.listEvents({ pageSize: 1 }, { metadata }).catch((error: Error) => refusals.push(error.message));
    }
    return refusals;
  }

  before(async () => {
    mesh = await startMesh({
      only: ['gateway', 'svc-audit'],
      env: { NYX_CREDENTIAL_CALLS_PER_SEC: '1', NYX_ORGANIZATION_CALLS_PER_SEC: '1.5', NYX_CREDENTIAL_OPEN_CALLS: '2' },
    });
    quiet = await mesh.newOrganization();
  });

  it("stop a noisy key, then its organization's keys, and leave its people and other organizations alone", async () => {
    const noisy = await mesh.newOrganization();
    const [first, second] = [await createKey(noisy.owner), await createKey(noisy.owner)];
    const ofFirst = await refusalsAmong(20, first.token);
    const ofSecond = await refusalsAmong(8, second.token);
    expect(ofFirst).to.have.length(10);
    expect(ofFirst[0]).to.match(/^This credential may make 10 calls in 10 s\. Try again in \d+ s\.$/);
    expect(ofSecond).to.have.length(3);
    expect(ofSecond[0]).to.contain('This organization may make 15 calls');

    expect(await refusalsAmong(3, noisy.owner.token)).to.be.empty;
    expect(await refusalsAmong(3, (await createKey(quiet.owner)).token)).to.be.empty;
  });

  it('bound the streams of one key, and free a place when one is cancelled', async () => {
    const key = mesh.connect((await createKey((await mesh.newOrganization()).owner)).token);
    const cancelling = new AbortController();
    await Promise.all([openStream(key, cancelling.signal), openStream(key)]);
    expect(await codeOf(openStream(key))).to.equal('request.rate_limited');
    cancelling.abort();
    await eventually(() => openStream(key));
  });

  it('stop looking up tokens for an address that keeps sending bad ones', async () => {
    const refusals = await refusalsAmong(12, 'nyxkey_unknown', Metadata({ 'x-forwarded-for': '192.0.2.1' }));
    expect(refusals[0]).to.contain('unknown, expired or revoked');
    expect(refusals.at(-1)).to.contain('This address may make 10 calls');
    expect(await refusalsAmong(1, (await createKey(quiet.owner)).token)).to.be.empty;
  });
});
