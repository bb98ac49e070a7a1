import { expect } from 'chai';
import { settingsFor } from '../src/launcher/settingsFor.ts';

describe("the files that the launcher's settings take keys from", () => {
  it('are protected paths, beside those that the user names', () => {
    const env = {
      NYX_PROTECTED_PATHS: '/srv/vault',
      NYX_LLM_PROFILES_FILE: 'models.json',
      NYX_SKILLS_FILE: '/opt/mcp.json',
      NYX_TLS_CERT_FILE: '/opt/site.crt',
    };
    for (const child of ['agent', 'svc-approval'] as const) {
      expect(settingsFor(child, {}, env).NYX_PROTECTED_PATHS).to.equal(
        `/srv/vault:${process.cwd()}/models.json:/opt/mcp.json`,
      );
    }
  });
});
