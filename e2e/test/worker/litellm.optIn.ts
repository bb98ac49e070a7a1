// `npm run test:litellm`. It installs the newest LiteLLM from PyPI into the user's cache, and needs python3 with venv.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventually } from '@nythronix/e2e/eventually';
import { freePort } from '@nythronix/e2e/freePort';
import { startMesh } from '@nythronix/e2e/mesh';
import { ScriptedModel } from '@nythronix/e2e/scriptedModel';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { expect } from 'chai';
import { runLongJob, SMALL_WINDOW } from './providerJob.ts';
import { channelWith } from './support.ts';

const VENV = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'nythronix', 'pypi', 'litellm');
const KEY = 'sk-litellm-master-key';

describe('the main job through a real LiteLLM', () => {
  let organization: TestOrganization;
  let origin: string;
  const models: Record<string, ScriptedModel> = {};

  before(async () => {
    await runToEnd('python3', ['-m', 'venv', VENV]);
    await runToEnd(join(VENV, 'bin/pip'), ['install', '--quiet', '--no-compile', '--upgrade', 'litellm[proxy]']);

    const [claude, gpt] = await Promise.all([ScriptedModel.start('anthropic'), ScriptedModel.start('openai')]);
    Object.assign(models, { claude, gpt });
    atEndOfFile(() => Promise.all([claude.stop(), gpt.stop()]));
    const upstreams = {
      claude: { model: 'anthropic/claude-opus-4-6', api_base: new URL(claude.baseUrl).origin, api_key: claude.apiKey },
      gpt: { model: 'openai/gpt-5.6', api_base: gpt.baseUrl, api_key: gpt.apiKey },
    };
    const config = join(temporaryFolder(), 'config.yaml');
    const list = Object.entries(upstreams).map(([model_name, litellm_params]) => ({ model_name, litellm_params }));
    list.push({ model_name: 'gpt-bridged', litellm_params: { ...upstreams.gpt, model: 'openai/responses/gpt-5.6' } });
    writeFileSync(config, JSON.stringify({ model_list: list }));

    const port = await freePort();
    origin = `http://127.0.0.1:${port}`;
    const env = { PATH: process.env.PATH, LITELLM_MASTER_KEY: KEY, LITELLM_LOCAL_MODEL_COST_MAP: 'True' };
    const args = ['--config', config, '--host', '127.0.0.1', '--port', String(port)];
    const proxy = spawn(join(VENV, 'bin/litellm'), args, { env, stdio: 'ignore' });
    atEndOfFile(() => proxy.kill());

    organization = await (await startMesh({ without: ['supervisor'] })).newOrganization();
    await organization.addMachine({ name: 'web-1' });
    await eventually(() => fetch(`${origin}/health/liveliness`), { timeoutMs: 180_000 });
  });

  for (const [name, upstream, alias, api] of [
    ['claude', 'claude', 'claude', ''],
    ['gpt', 'gpt', 'gpt', ''],
    ['gpt-by-responses', 'gpt', 'gpt', 'responses'],
    ['gpt-bridged', 'gpt', 'gpt-bridged', ''],
  ]) {
    it(`outlives a restart, a person speaking and a cut, and shows a refusal's cause: ${name}`, async () => {
      const model = models[upstream];
      model.reset();
      const profile = {
        LITELLM_BASE_URL: `${origin}/v1`,
        LITELLM_API_KEY: KEY,
        LITELLM_MODEL: alias,
        NYX_LLM_API: api,
      };
      const worker = await organization.addWorker({
        name,
        env: { ...profile, NYX_LLM_OPTIONS: JSON.stringify(SMALL_WINDOW) },
      });
      const channel = await channelWith(organization, name);

      await runLongJob(model, channel, () => worker.kill!().then(() => worker.start!()));
      if (upstream === 'claude') expect(model.requests.at(-1)!.raw.split('cache_control')).to.have.length(3);

      model.otherwise = { error: { status: 400, message: 'No such region.' } };
      expect((await channel.ask('And now?')).answer).to.include('No such region.');
    });
  }
});
