import { expect } from 'chai';
import { settingsFor } from '../src/launcher/settingsFor.ts';

describe("the user's settings", () => {
  it("give the proxy to whatever calls outside, and the model's key to the supervisor alone", () => {
    const proxy = { HTTPS_PROXY: 'http://proxy:3128', no_proxy: '.internal' };
    const env = { ...proxy, LITELLM_API_KEY: 'sk-marked' };

    expect(settingsFor('supervisor', {}, { ...env, AWS_SECRET_ACCESS_KEY: 'other' })).to.deep.equal(env);
    for (const child of ['gateway', 'svc-chat']) expect(settingsFor(child, {}, env)).to.deep.equal(proxy);
    for (const child of ['svc-exec', 'agent']) expect(settingsFor(child, {}, env)).to.deep.equal({});
  });
});
