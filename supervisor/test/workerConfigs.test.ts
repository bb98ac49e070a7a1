import { randomUUID } from 'node:crypto';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { readSettings } from '@nythronix/kit/client/settings';
import { expect } from 'chai';
import { settingsSchema } from '../src/settings.ts';
import { WorkerConfigs } from '../src/workerConfigs.ts';

const [ours, theirs] = [randomUUID(), randomUUID()];
const profile = (key) => ({ base_url: 'https://llm.example.com', api_key: key, model: 'm' });
const clean = JSON.stringify({ [ours]: profile('our-key') }, null, 2);

describe('the profiles file', () => {
  let path, configs, logged;
  const keyOf = (organization) => configs.of(organization).env.LITELLM_API_KEY;
  const save = async (content) => {
    writeFileSync(path, typeof content === 'object' && !Buffer.isBuffer(content) ? JSON.stringify(content) : content);
    await configs.reload();
  };

  beforeEach(() => {
    path = join(temporaryFolder(), 'llm-profiles.json');
    logged = [];
    const env = { NYX_SERVER: 'x', NYX_SUPERVISOR_TOKEN: 'x', LITELLM_API_KEY: 'shared', NYX_LLM_PROFILES_FILE: path };
    configs = new WorkerConfigs(readSettings(settingsSchema, env), { error: (line) => logged.push(line) });
  });

  it('may be missing, and then everyone has the shared key', async () => {
    await configs.reload();
    expect(keyOf(ours)).to.equal('shared');
    expect(logged).to.deep.equal([]);
  });

  it("changes one organization's configuration alone", async () => {
    await save(clean);
    const before = [configs.of(ours).hash, configs.of(theirs).hash];
    await save({ [ours]: profile('new-key') });
    expect([keyOf(ours), keyOf(theirs)]).to.deep.equal(['new-key', 'shared']);
    expect(configs.of(ours).hash).to.not.equal(before[0]);
    expect(configs.of(theirs).hash).to.equal(before[1]);
  });

  for (const [name, text] of Object.entries({
    'a BOM and CRLF': `\uFEFF${clean.replaceAll('\n', '\r\n')}\r\n\r\n`,
    'an id in capitals, and spaces': clean.replace(ours, ` ${ours.toUpperCase()} `).replace('our-key', ' our-key '),
    'null for what is unset': clean.replace('"m"', '"m", "temperature": null, "api": ""'),
    'a comment and a trailing comma': `// ours\n${clean.replace('"m"', '"m",')}`,
  })) {
    it(`reads the same with ${name}`, async () => {
      await save(clean);
      const expected = configs.of(ours);
      await save({});
      await save(text);
      expect(configs.of(ours)).to.deep.equal(expected);
    });
  }

  for (const [name, [content, cause]] of Object.entries({
    'half written': [clean.slice(0, clean.indexOf('our-key') + 7), /invalid end of input at \d+:\d+/],
    emptied: ['', /it is empty/],
    'a list': ['[]', /one object/],
    'keyed by name': [{ 'My team': profile('our-key') }, /not an organization id/],
    'short of a model': [{ [ours]: { ...profile('our-key'), model: undefined } }, /model: it is missing/],
    misspelt: [
      { [ours]: { ...profile(), apiKey: 'our-key', context_token: 8000 } },
      /unknown key "apiKey", "context_token"/,
    ],
    'saved as UTF-16': [Buffer.from(`\uFEFF${clean}`, 'utf16le'), /UTF-8/],
  })) {
    it(`keeps the last good profile when it is ${name}, and logs the cause once, without the key`, async () => {
      await save(clean);
      await save(content);
      await configs.reload();
      expect(keyOf(ours)).to.equal('our-key');
      expect(logged).to.have.length(1);
      expect(logged[0]).to.match(cause).and.not.include('our-key');
    });
  }

  it("keeps the default profile's API from an organization with a profile of its own", async () => {
    const env = { NYX_SERVER: 'x', NYX_SUPERVISOR_TOKEN: 'x', NYX_LLM_API: 'Responses', NYX_LLM_PROFILES_FILE: path };
    configs = new WorkerConfigs(readSettings(settingsSchema, env), {});
    await save(clean);
    expect([ours, theirs].map((id) => configs.of(id).env.NYX_LLM_API)).to.deep.equal([undefined, 'responses']);
  });

  it('does not let Infinity pass for a value that is unset', async () => {
    await save(clean.replace('"m"', '"m", "task_max_secs": Infinity'));
    expect(configs.of(ours).env.NYX_LLM_OPTIONS).to.equal('{"task_max_secs":"Infinity"}');
  });

  it('never gives the shared key to an organization whose profile is broken', async () => {
    await save({ [ours]: { ...profile('our-key'), base_url: 'llm.example.com' } });
    expect([keyOf(ours), keyOf(theirs)]).to.deep.equal([undefined, 'shared']);
    expect(configs.of(ours).problem.text).to.include('base_url');
    expect(configs.of(ours).env.NYX_LLM_PROBLEM).to.include('base_url');
  });

  it('gives the shared key to nobody while it has never been readable', async () => {
    await save('{');
    expect(configs.of(theirs)).to.include({ isKnown: false });
    expect(keyOf(theirs)).to.equal(undefined);
  });

  it("rides out an editor's rename, and takes a lasting absence as deletion", async () => {
    await save(clean);
    renameSync(path, `${path}~`);
    await configs.reload();
    expect(keyOf(ours)).to.equal('our-key');
    await save({ [ours]: profile('edited') });
    expect(keyOf(ours)).to.equal('edited');

    rmSync(path);
    await configs.reload();
    await configs.reload();
    expect(keyOf(ours)).to.equal('shared');
  });
});
