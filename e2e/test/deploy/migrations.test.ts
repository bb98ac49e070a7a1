import { startMesh } from '@nythronix/e2e/mesh';
import { expect } from 'chai';

describe('migrations, with three replicas that start together on an empty database', () => {
  let mesh;

  before(async () => (mesh = await startMesh({ only: ['svc-approval'], replicas: { 'svc-approval': 3 } })));

  it('run once each', async () => {
    const applied = (await mesh.sql('SELECT name FROM approval_migrations')).map(({ name }) => name);

    expect(applied).to.have.length.above(1);
    expect(applied).to.eql([...new Set(applied)]);
  });

  it("refuse a later release's schema, and say what to do", async () => {
    await mesh.sql("INSERT INTO approval_migrations (timestamp, name) VALUES (9999, 'FromTheFuture0000000009999')");

    const failure = await mesh.restart('svc-approval').catch((error) => error);

    expect(failure.message).to.contain('The database comes from a later release').and.contain('restore a backup');
  });
});
