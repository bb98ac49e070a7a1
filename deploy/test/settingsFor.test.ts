import { expect } from 'chai';
import { settingsFor } from '../src/launcher/settingsFor.ts';

describe("the user's settings", () => {
  it("give the proxy to the supervisor, for its workers, and the model's key to nobody else", () => {
    const env = { HTTPS_PROXY: 'http://proxy:3128', no_proxy: '.internal', LITELLM_API_KEY: 'sk-marked' };

    expect(settingsFor('supervisor', {}, { ...env, AWS_SECRET_ACCESS_KEY: 'other' })).to.deep.equal(env);
    for (const child of ['gateway', 'svc-chat', 'agent']) expect(settingsFor(child, {}, env)).to.deep.equal({});
  });
});
