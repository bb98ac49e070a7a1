import { button, openCabinet, PHONE, sees } from '@nythronix/e2e/browser';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { expect } from 'chai';

describe("a check of a worker's model", () => {
  const refusal = { error: { status: 400, message: 'Tools are <b>not</b> enabled for this key.' } };
  let mesh, organization, model, working;
  const workerLine = async (operator, ...options) =>
    (await operator.nyx(['--json', 'doctor', ...options])).json.checks.find(({ name }) => name === 'worker ops');

  before(async () => {
    mesh = await sharedMesh({ web: true });
    organization = await mesh.newOrganization();
    ({ model } = organization);
    model.provider = 'openai';
    working = model.check;
    await Promise.all([organization.addMachine({ name: 'web-1' }), organization.addWorker()]);
  });

  beforeEach(() => {
    model.check = working;
    model.checkRequests.length = 0;
  });

  it('makes a real tool call for nyx doctor, and gives the model its result and its reasoning', async () => {
    const { ok, finding } = await workerLine(organization.owner);

    expect(finding).to.contain('made a tool call');
    expect(ok).to.equal(true);
    expect(model.checkRequests.at(-1).toolResults[0]).to.contain('web-1');
    expect(model.checkRequests.at(-1).reasoningCount).to.be.above(0);
  });

  it("quotes the provider's cause, and forgets it once the model works", async () => {
    model.check = refusal;
    expect((await workerLine(organization.owner)).finding).to.contain(refusal.error.message);

    model.check = working;
    expect(await workerLine(organization.owner)).to.include({ ok: true });
  });

  it('fails for a provider that refuses only the result, with no second attempt', async () => {
    model.check = (request) =>
      request.toolResults.length > 0 ? { error: { status: 503, message: 'Busy.' } } : working(request);

    expect((await workerLine(organization.owner)).finding).to.contain('Busy.');
    expect(model.checkRequests.filter(({ toolResults }) => toolResults.length > 0)).to.have.length(1);
  });

  it('fails for a model that only talks', async () => {
    model.check = 'OK, all is well.';

    const { ok, finding } = await workerLine(organization.owner);

    expect(finding).to.contain('it replied: "OK, all is well."');
    expect(ok).to.equal(false);
  });

  it('costs nothing for a viewer, or with --no-model', async () => {
    const viewer = await organization.invite({ role: 'viewer' });

    expect((await workerLine(viewer)).finding).to.contain('only an operator may try');
    expect((await workerLine(organization.owner, '--no-model')).finding).to.contain('was not tried');
    expect(model.checkRequests).to.eql([]);
  });

  it('shows its cause in the first-visit guide, and can be repeated', async () => {
    model.check = refusal;
    const page = await openCabinet(mesh, organization.owner, { ...PHONE, locale: 'ru-RU' });
    await sees(page, refusal.error.message);

    model.check = working;
    await button(page, 'Проверить снова').click();

    await sees(page, 'Пробный вызов инструмента удался.');
  });
});
