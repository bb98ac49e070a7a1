import { writeFileSync } from 'node:fs';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { expect } from 'chai';
import { proxyVariables } from '../src/link/proxyVariables.ts';
import { loadSettingsFile } from '../src/settingsFile.ts';
import { passwordlessRules } from '../src/system/facts.ts';

describe("an agent's settings file", () => {
  function load(text: string) {
    const path = `${temporaryFolder()}/agent.env`;
    writeFileSync(path, text);
    const env = { NYX_AGENT_SETTINGS: path, NYX_READS_ONLY: 'false' };
    loadSettingsFile(env);
    const { NYX_AGENT_SETTINGS, ...settings } = env;
    return settings;
  }

  it('means the same however it was typed or saved', () => {
    for (const text of [
      "NYX_READS_ONLY='true'\nHTTPS_PROXY='http://a:b#c@proxy:3128'\n",
      '\uFEFFNYX_READS_ONLY=true\r\n\r\n# A comment\r\nHTTPS_PROXY="http://a:b#c@proxy:3128"',
      "  export nyx_reads_only = true # the owner's wish\n\t\nhttps_proxy='http://a:b#c@proxy:3128' \n",
    ]) {
      expect(load(text), text).to.deep.equal({ NYX_READS_ONLY: 'true', https_proxy: 'http://a:b#c@proxy:3128' });
    }
  });

  it('is refused for a line that would otherwise be ignored', () => {
    expect(() => load('\nNYX_READ_ONLY=true')).to.throw(/line 2: NYX_READ_ONLY is not a setting.*NYX_READS_ONLY/);
    expect(() => load('NYX_READS_ONLY true')).to.throw('line 1: it must look like NAME=value');
    expect(() => loadSettingsFile({ NYX_AGENT_SETTINGS: temporaryFolder() })).to.throw('Cannot read');
  });
});

describe('HTTPS_PROXY', () => {
  it('is taken as curl takes it', () => {
    const env = { HTTPS_PROXY: ' proxy:3128', NO_PROXY: '*.internal, localhost *' };
    const expected = { https_proxy: 'http://proxy:3128', no_proxy: '.internal,localhost,gateway' };
    expect(proxyVariables(env, 'gateway:443')).to.deep.equal(expected);
  });

  it('is refused if the agent cannot speak to such a proxy', () => {
    expect(() => proxyVariables({ HTTPS_PROXY: 'socks5://proxy:1080' }, 'gateway:443')).to.throw('must look like');
  });
});

describe("the sudo rights in a machine's facts", () => {
  it('are the rules that need no password', () => {
    const listing = `User nyx-worker may run the following commands on web:
    (ALL : ALL) ALL
    (root) NOPASSWD: /usr/sbin/nginx -t,
        /usr/bin/systemctl reload nginx\n`;
    expect(passwordlessRules(listing)).to.equal('(root) NOPASSWD: /usr/sbin/nginx -t, /usr/bin/systemctl reload nginx');
  });
});
