import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { CONTROL_PLANE } from '@nythronix/deploy/mesh/processSpecs';
import { settingsFor } from '@nythronix/deploy/launcher/settingsFor';
import { eventually } from '@nythronix/e2e/eventually';
import { freePort } from '@nythronix/e2e/freePort';
import { startMesh } from '@nythronix/e2e/mesh';
import { rejectionOf } from '@nythronix/e2e/rejectionOf';
import { runCommand } from '@nythronix/e2e/runCommand';
import { testProgram } from '@nythronix/e2e/testPrograms';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { ExecServiceDefinition } from '@nythronix/proto/exec';
import { expect } from 'chai';
import { Metadata } from 'nice-grpc';
import { parse } from 'yaml';
import { doMainJob } from '../launcher/mainJob.ts';

const FOLDER = join(CHECKOUT, 'deploy/monitoring');
const PROCESSES = [...CONTROL_PLANE, 'supervisor'];
const read = (name) => parse(readFileSync(join(FOLDER, name), 'utf8'));

async function promtool(...args) {
  const { path, env } = await testProgram('promtool');
  const { exitCode, stdout, stderr } = await runCommand(path, args, { env });
  expect(exitCode, stdout + stderr).to.equal(0);
}

describe('deploy/monitoring', () => {
  it('passes promtool', () => promtool('check', 'config', join(FOLDER, 'prometheus.yml')));

  it('alerts on each fault, and on nothing when all is well', () =>
    promtool('test', 'rules', join(CHECKOUT, 'deploy/test/alerts.test.yml')));

  it('scrapes the ports that npm start gives each process', () => {
    const targets = read('prometheus.yml').scrape_configs[0].static_configs;

    expect(targets.map(({ labels, targets: [target] }) => [labels.instance, target])).to.eql(
      PROCESSES.map((name) => [name, settingsFor(name, { NYX_METRICS_PORT: 9464 }, {}).NYX_METRICS_LISTEN]),
    );
  });
});

describe('a mesh that has done the main job', () => {
  let mesh, owner, prometheus;

  async function query(expression) {
    const answer = await fetch(`http://${prometheus}/api/v1/query?${new URLSearchParams({ query: expression })}`);
    const { data, error } = await answer.json();
    expect(error, expression).to.equal(undefined);
    return data.result;
  }

  async function startPrometheus(envFor) {
    const config = read('prometheus.yml');
    config.rule_files = [];
    config.scrape_configs[0].scrape_interval = '1s';
    for (const each of config.scrape_configs[0].static_configs)
      each.targets = [envFor[each.labels.instance].NYX_METRICS_LISTEN];
    writeFileSync(join(mesh.folder, 'prometheus.yml'), JSON.stringify(config));
    prometheus = `127.0.0.1:${await freePort()}`;
    const { path, env } = await testProgram('promtool');
    const command = join(dirname(path), 'prometheus');
    const args = ['--config.file=prometheus.yml', '--storage.tsdb.path=series', `--web.listen-address=${prometheus}`];
    await mesh.run({ name: 'prometheus', command, args, env, cwd: mesh.folder, readyLine: /Server is ready/ });
  }

  before(async function () {
    this.timeout(300_000);
    const envFor = {};
    for (const name of PROCESSES) envFor[name] = { NYX_METRICS_LISTEN: `127.0.0.1:${await freePort()}` };
    mesh = await startMesh({ envFor, env: { NYX_LOG_LEVEL: 'debug' } });
    await startPrometheus(envFor);
    const organization = await mesh.newOrganization();
    owner = organization.owner;
    await Promise.all([organization.addMachine({ name: 'local' }), organization.addWorker()]);
    await doMainJob(owner, organization.model);
    await rejectionOf(mesh.anonymous(ChannelServiceDefinition).listChannels({}));
  });

  it('gives a real Prometheus data for every panel of the dashboard', async () => {
    await eventually(async () => expect(await query('up == 1')).to.have.length(PROCESSES.length));
    for (const { title, targets } of read('dashboard.json').panels) {
      const expression = targets[0].expr.replaceAll('$__rate_interval', '5m');
      await eventually(async () => expect(await query(expression), title).to.not.be.empty);
    }
  });

  it('serves every metric and label that an alert reads', async () => {
    const expressions = read('alerts.yml').groups[0].rules.map(({ expr }) => expr);
    for (const [, metric, matchers = ''] of expressions.join(' ').matchAll(/\b(up|(?:nyx|process)_\w+)\b(\{.*?})?/g)) {
      const present = `${metric}${matchers.replaceAll(/(=~|!=|=)".*?"/g, '!=""')}`;
      await eventually(async () => expect(await query(present), present).to.not.be.empty);
    }
  });

  it("logs one request's id in every service that it reaches, through the outbox too", async () => {
    const requestId = randomUUID();
    const request = { requestId: randomUUID(), machine: 'local', command: 'uname' };

    await owner.client(ExecServiceDefinition).exec(request, { metadata: Metadata({ 'x-request-id': requestId }) });

    await eventually(() => {
      const reached = CONTROL_PLANE.filter((name) => mesh.logs(name).includes(`"requestId":"${requestId}"`));
      expect(reached).to.include.members(['gateway', 'svc-exec', 'svc-approval', 'svc-audit']);
    });
  });

  it('logs only JSON, with a request id on every line about a call', () => {
    const lines = PROCESSES.flatMap((name) => mesh.logs(name).trim().split('\n')).map((line) => JSON.parse(line));
    const aboutCalls = lines.filter(({ method }) => method);

    expect(aboutCalls).to.not.be.empty;
    expect(aboutCalls.filter(({ requestId }) => !requestId)).to.eql([]);
  });
});
