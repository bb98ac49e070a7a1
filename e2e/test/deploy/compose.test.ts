import { randomUUID, X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { withMysql } from '@nythronix/deploy/stores/mysqlConnection';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventually } from '@nythronix/e2e/eventually';
import { freePort } from '@nythronix/e2e/freePort';
import { MockDockerEngine } from '@nythronix/e2e/MockDockerEngine';
import { runCommand } from '@nythronix/e2e/runCommand';
import { ScriptedModel } from '@nythronix/e2e/scriptedModel';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { connectGateway } from '@nythronix/kit/client/gatewayClient';
import { fetchChain } from '@nythronix/kit/client/pinnedAuthority';
import { DiagnosisServiceDefinition } from '@nythronix/proto/chat';
import { MachineServiceDefinition } from '@nythronix/proto/exec';
import { expect } from 'chai';
import { joinAgent } from '../launcher/joinAgent.ts';
import { doMainJob } from '../launcher/mainJob.ts';
import { ComposeAsProcesses, resolveCompose, unpackLikeDockerfile } from './ComposeAsProcesses.ts';
import { startManagedServers } from './managedServers.ts';
import { unknownSettings } from './unknownSettings.ts';
import { packedProduct } from './packedProduct.ts';

const envFileOf = (settings) =>
  Object.entries(settings)
    .map(([name, value]) => `${name}='${value}'\n`)
    .join('');

describe('docker-compose.yml, as Compose reads it', () => {
  let config;
  const servicesWith = (has) => Object.keys(config.services).filter((name) => has(config.services[name]));

  before(async () => (config = await resolveCompose({ '.env': 'LITELLM_API_KEY=sk-marked\r\n' })));

  it("publishes the gateway's two ports and nothing else", () => {
    expect(servicesWith(({ ports, profiles }) => ports && !profiles)).to.eql(['gateway']);
    expect(config.services.gateway.ports.map(({ host_ip, published }) => `${host_ip}:${published}`)).to.eql([
      '127.0.0.1:8080',
      '127.0.0.1:50051',
    ]);
  });

  it('checks the health of everything that keeps running, and starts LiteLLM only on request', () => {
    expect(servicesWith(({ restart, healthcheck, profiles }) => restart && !healthcheck && !profiles)).to.eql([]);
    expect(config.services.litellm.profiles).to.eql(['litellm']);
  });

  it("puts only the gateway and LiteLLM on the workers' network", () => {
    expect(config.services.supervisor.environment.NYX_WORKER_NETWORK).to.equal(config.networks.workers.name);
    expect(servicesWith(({ networks = {} }) => 'workers' in networks)).to.have.members(['gateway', 'litellm']);
  });

  it('keeps the LLM key and the profiles file from the control plane', () => {
    const seesProfiles = ({ volumes = [] }) => volumes.some(({ source }) => source === config.folder);

    expect(servicesWith((service) => JSON.stringify(service).includes('sk-marked'))).to.eql(['litellm', 'supervisor']);
    expect(servicesWith(seesProfiles)).to.eql(['supervisor']);
  });

  it('gives the proxy and a private CA to whatever calls outside', async () => {
    const { services } = await resolveCompose({
      '.env': 'HTTPS_PROXY=http://proxy:3128\nNODE_EXTRA_CA_CERTS=./ca.pem\n',
    });

    for (const { environment, volumes } of [services.gateway, services['svc-chat'], services.supervisor]) {
      expect(environment.HTTPS_PROXY).to.equal('http://proxy:3128');
      expect(volumes.find(({ target }) => target === environment.NODE_EXTRA_CA_CERTS).source).to.match(/\/ca\.pem$/);
    }
  });

  it('sets only settings that exist', async () => {
    const ours = Object.values(config.services).filter(({ image }) => image === 'nythronix');

    expect(await unknownSettings(ours.flatMap(({ environment }) => Object.keys(environment ?? {})))).to.eql([]);
  });
});

describe('docker-compose.yml, run as plain processes on what the image holds', () => {
  const backup = join(temporaryFolder(), 'backup.tar.gz');
  let model, settings, config, install, engine, stack, server, owner;

  const checkStores = () => owner.client(DiagnosisServiceDefinition).checkStores({});
  const firstRow = (url, sql) => withMysql(url, async (mysql) => (await mysql.query(sql))[0][0]);

  before(async function () {
    this.timeout(600_000);
    model = await ScriptedModel.start('openai');
    atEndOfFile(() => model.stop());
    const grpcPort = await freePort();
    server = `localhost:${grpcPort}`;
    settings = {
      ...model.env,
      NYX_GRPC_PORT: grpcPort,
      NYX_OWNER_EMAIL: 'noor@example.com',
      NYX_PUBLIC_URL: 'https://nythronix.example.com',
    };
    config = await resolveCompose({ '.env': envFileOf(settings) });
    install = await unpackLikeDockerfile(await packedProduct());
    engine = Object.assign(await MockDockerEngine.start(), { workFolder: install });
    engine.networks = Object.values(config.networks).map(({ name }) => name);
    stack = await ComposeAsProcesses.create(config, install, engine);
    await stack.up();
  });

  it('serves the cabinet, with no node_modules', async () => {
    const response = await fetch(`http://127.0.0.1:${stack.port('gateway', 8080)}/`);

    expect(await response.text()).to.contain('/_next/static/');
    expect(existsSync(join(install, 'node_modules'))).to.equal(false);
  });

  it('names the public host and its own in its certificate', async () => {
    const [own] = await fetchChain(new URL(`https://${server}`));

    expect(new X509Certificate(own).subjectAltName.split(', ')).to.include.members([
      'DNS:nythronix.example.com',
      'DNS:gateway',
    ]);
  });

  async function signInByLink(printed) {
    const [link] = /https:\/\/nythronix\.example\.com\/\S+/.exec(printed);
    const env = { NYX_CONFIG: join(temporaryFolder(), 'cli.json') };
    const login = [join(install, 'bin/nyx.mjs'), 'login', '--server', server, '--invite', link, '--password-stdin'];
    expect(await runCommand(process.execPath, login, { env, input: randomUUID() })).to.include({ exitCode: 0 });

    const { ca, token } = JSON.parse(readFileSync(env.NYX_CONFIG, 'utf8'));
    const connection = connectGateway({ server, ca }, token);
    atEndOfFile(() => connection.close());
    owner = connection;
    return ca;
  }

  it('prints a one-time link at the public address, with which the owner signs in over TLS', async () => {
    const ca = await signInByLink(stack.outputs.provision);

    expect(ca).to.equal(readFileSync(join(stack.volume('supervisor-secrets'), 'ca.pem'), 'utf8'));
  });

  it('does the main job on MySQL 8.4, through a strict Responses server, with the worker started by the engine', async () => {
    await joinAgent(owner, { name: 'web-1', server, install });

    await doMainJob(owner, model, 'web-1');

    expect(engine.containers.size).to.equal(1);
    expect(model.requests.at(-1).path).to.equal('/v1/responses');
    expect(await firstRow(stack.mysql.rootUrl, 'SELECT LEFT(VERSION(), 4) AS version, @@log_bin AS logBin')).to.eql({
      version: '8.4.',
      logBin: 0,
    });
  });

  it('does it again after a restart of MySQL, which forgets every login', async () => {
    await stack.restart('mysql');
    await eventually(async () =>
      expect(await checkStores()).to.eql({ mysqlFailure: undefined, redisFailure: undefined }),
    );

    await doMainJob(owner, model, 'web-1');
  });

  it('reaches its MySQL by TLS too, with the CA that the server made', async () => {
    const plain = readFileSync(join(stack.volume('mesh-secrets'), 'mysql-url'), 'utf8');
    const address = plain.replace('mysql:3306', `localhost:${stack.port('mysql', 3306)}`);
    const url = `${address}?ssl-ca=${stack.mysql.data}/ca.pem`;
    const tlsVersionAt = (each) => firstRow(each, "SHOW STATUS LIKE 'Ssl_version'").then(({ Value }) => Value, String);

    expect(await tlsVersionAt(url)).to.contain('add ssl-mode=VERIFY_CA');
    expect(await tlsVersionAt(`${url}&ssl-mode=VERIFY_CA`)).to.match(/^TLS/);
  });

  it('keeps its secrets and prints no link on the next `up`', async () => {
    const read = () =>
      ['mesh-secret', 'mysql-url'].map((name) => readFileSync(join(stack.volume('mesh-secrets'), name)));
    const before = read();

    await stack.runToCompletion('secrets');
    await stack.runToCompletion('provision');

    expect(read()).to.eql(before);
    expect(stack.outputs.provision).to.contain('Sign in at https://nythronix.example.com');
  });

  it("resets the first owner's password from inside the gateway", async () => {
    const { stdout } = await stack.exec('gateway', ['nythronix', 'reset-password']);

    expect(stdout).to.contain('noor@example.com').and.contain('one-time link: https://nythronix.example.com/');
    await signInByLink(stdout);
  });

  it('is backed up, restored into new volumes and managed servers, and does the main job there', async () => {
    const managed = await startManagedServers();
    const managedConfig = await resolveCompose({
      'store-ca/ca.pem': readFileSync(managed.caFile),
      '.env': envFileOf({
        ...settings,
        NYX_LLM_API: 'responses',
        COMPOSE_FILE: 'docker-compose.yml:deploy/compose/managed-mysql.yml:deploy/compose/managed-redis.yml',
        NYX_MYSQL_URL: `${managed.mysqlUrl}?ssl-ca=/store-ca/ca.pem`,
        NYX_REDIS_URL: `${managed.redisUrl}?ssl-ca=/store-ca/ca.pem`,
      }),
    });
    const fresh = await ComposeAsProcesses.create(managedConfig, install, engine);
    const meshSecretOf = (each) => readFileSync(join(each.volume('mesh-secrets'), 'mesh-secret'), 'utf8');

    expect(await stack.run('host', `backup - > ${backup}`)).to.include({ exitCode: 0 });
    await stack.down();
    expect(await fresh.run('host', `restore - < ${backup}`)).to.include({ exitCode: 0 });
    await fresh.runToCompletion('secrets');
    await fresh.up();

    expect(meshSecretOf(fresh)).to.equal(meshSecretOf(stack));
    expect(fresh.mysql).to.equal(undefined);
    expect(managedConfig.networks.mesh.internal).to.not.equal(true);
    await eventually(async () =>
      expect(await checkStores()).to.eql({ mysqlFailure: undefined, redisFailure: undefined }),
    );
    await eventually(async () => (await owner.client(MachineServiceDefinition).listMachines({})).machines[0].online);
    await eventually(() =>
      JSON.stringify([...engine.containers.values()].map(({ body }) => body.Env)).includes('NYX_LLM_API=responses'),
    );
    await doMainJob(owner, model, 'web-1');
  });
});
