import { CONTROL_PLANE } from '@nythronix/deploy/mesh/processSpecs';
import { CHART, REQUIRED_VALUES, testCluster } from '@nythronix/e2e/testCluster';
import { readSettings } from '@nythronix/kit/client/settings';
import { expect } from 'chai';
import { unknownSettings } from './unknownSettings.ts';

const COMPONENT = 'app.kubernetes.io/component';
const STORES = { 'mysql-url': 'mysql://app:secret@mysql:3306/nythronix', 'redis-url': 'redis://redis:6379' };
const EVERY_OPTION = {
  image: { pullSecrets: [{ name: 'registry' }] },
  llm: { baseUrl: 'https://llm.example.com/v1', model: 'large', secret: 'llm' },
  controlPlane: { 'svc-exec': { replicas: 5 }, gateway: { settings: { NYX_CREDENTIAL_CALLS_PER_SEC: 1_000_000 } } },
  firstOrganization: { name: 'Ops: "$(HOME)" & Co' },
  gatewaySecrets: ['tls'],
  nodeSelector: { pool: 'ops' },
  proxy: { url: 'http://proxy.example.com:3128', noProxy: ['.corp'] },
  extraCaConfigMap: 'company-ca',
  tolerations: [{ key: 'ops', operator: 'Exists' }],
  ingress: { enabled: true, className: 'nginx', tlsSecret: 'cabinet' },
  trustedProxies: ['10.0.0.0/8', 'loopback'],
  grpc: { port: 443, serviceType: 'LoadBalancer' },
  networkPolicy: { workerEgress: [{ to: [{ ipBlock: { cidr: '10.1.2.3/32' } }], ports: [{ port: 4000 }] }] },
};

describe('the Helm chart, on a real API server', () => {
  let cluster, firstKeys, pods;
  const get = async (...args) => JSON.parse(await cluster.kubectl(['get', ...args, '--output=json']));
  const keys = async () => (await get('secret', 'nythronix-keys')).data;

  /** The container's environment, as the kubelet would fill it in. */
  function environmentOf(component) {
    const generated = Object.entries(firstKeys).map(([key, value]) => [key, atob(value)]);
    const secrets = {
      stores: STORES,
      llm: { 'api-key': 'the LLM key' },
      'nythronix-keys': Object.fromEntries(generated),
    };
    const env = {};
    for (const { name, value = '', valueFrom } of pods[component].spec.containers[0].env) {
      const { secretKeyRef } = valueFrom ?? {};
      if (secretKeyRef) env[name] = secrets[secretKeyRef.name][secretKeyRef.key];
      else env[name] = value.replaceAll(/\$\$|\$\((\w+)\)/g, (_, other) => env[other] ?? '$');
    }
    return env;
  }

  before(async () => {
    cluster = await testCluster();
    firstKeys = await keys();
    const upgrade = ['upgrade', 'nythronix', CHART, ...REQUIRED_VALUES, '--values=-'];
    expect(await cluster.run('helm', upgrade, { input: JSON.stringify(EVERY_OPTION) })).to.include({ exitCode: 0 });
    const { items } = await get('deployments');
    pods = Object.fromEntries(
      items.map(({ spec }) => [
        spec.template.metadata.labels[COMPONENT],
        { ...spec.template, replicas: spec.replicas, minReadySeconds: spec.minReadySeconds },
      ]),
    );
  });

  it('passes a strict lint', () => cluster.helm(['lint', '--strict', CHART, ...REQUIRED_VALUES]));

  it('runs replicas of the control plane and one supervisor, each with probes', () => {
    const replicas = Object.fromEntries(Object.entries(pods).map(([name, pod]) => [name, pod.replicas]));

    expect(replicas).to.eql({
      ...Object.fromEntries(CONTROL_PLANE.map((name) => [name, 2])),
      'svc-exec': 5,
      supervisor: 1,
    });
    for (const { spec } of Object.values(pods)) {
      expect(spec.containers[0]).to.include.keys('readinessProbe', 'livenessProbe');
    }
  });

  it('outwaits the DNS cache before an old pod is told to go, and again before it stops', () => {
    for (const { minReadySeconds, spec } of CONTROL_PLANE.map((name) => pods[name])) {
      const sleepSeconds = Number(spec.containers[0].lifecycle.preStop.exec.command[1]);

      expect(Math.min(minReadySeconds, sleepSeconds)).to.be.above(32);
      expect(spec.terminationGracePeriodSeconds).to.be.above(sleepSeconds + 10);
    }
  });

  it("gives the proxy and the CAs to whatever calls outside, and the pods' placement to workers", async () => {
    for (const component of ['gateway', 'svc-chat', 'supervisor']) {
      const { volumes, containers } = pods[component].spec;
      const { name, mountPath } = containers[0].volumeMounts.find((mount) => mount.name === 'extra-ca');

      expect(volumes.find((volume) => volume.name === name).configMap.name).to.equal('company-ca');
      expect(environmentOf(component)).to.include({
        HTTPS_PROXY: EVERY_OPTION.proxy.url,
        NO_PROXY: '.svc,.cluster.local,.corp',
        NODE_EXTRA_CA_CERTS: `${mountPath}/ca.pem`,
      });
    }
    const { settingsSchema } = await import('../../../supervisor/src/settings.ts');
    expect(readSettings(settingsSchema, { ...environmentOf('supervisor'), NYX_CA_FILE: undefined })).to.deep.include({
      NYX_WORKER_NODE_SELECTOR: EVERY_OPTION.nodeSelector,
      NYX_WORKER_TOLERATIONS: EVERY_OPTION.tolerations,
    });
  });

  it('keeps its generated keys through an upgrade', async () => {
    expect(await keys()).to.eql(firstKeys);
  });

  it('gives each process settings that it accepts, and addresses of Services that exist', async () => {
    const services = (await get('services')).items.flatMap(({ metadata, spec }) =>
      spec.ports.map(({ port }) => `${metadata.name}.${metadata.namespace}.svc:${port}`),
    );
    for (const component of Object.keys(pods)) {
      const env = environmentOf(component);
      const { settingsSchema } = await import(`../../../${component}/src/settings.ts`);

      readSettings(settingsSchema, { ...env, NYX_CA_FILE: undefined });
      expect(await unknownSettings(Object.keys(env))).to.eql([]);
      expect(Object.values(env).filter((value) => value.includes('.svc:') && !services.includes(value))).to.eql([]);
    }
    expect(environmentOf('supervisor').NYX_SERVER).to.equal(`${environmentOf('gateway').NYX_TLS_NAMES}:443`);
    expect(environmentOf('gateway')).to.include({
      NYX_ORGANIZATION_NAME: EVERY_OPTION.firstOrganization.name,
      NYX_CREDENTIAL_CALLS_PER_SEC: '1000000',
    });
  });

  it("gives the LLM's Secret to the supervisor alone, and keeps the mesh's from it", () => {
    const holding = (text) => Object.keys(pods).filter((name) => JSON.stringify(pods[name]).includes(text));

    expect(holding('"llm"')).to.eql(['supervisor']);
    expect(holding('mesh-secret')).to.have.members([...CONTROL_PLANE]);
    expect(holding('mysql-url')).to.have.members([...CONTROL_PLANE]);
  });

  it("shows the stores' CA, and nothing else of their Secret, as a file to the whole control plane", () => {
    for (const { spec } of CONTROL_PLANE.map((name) => pods[name])) {
      const mount = spec.containers[0].volumeMounts.find(({ mountPath }) => mountPath === '/store-ca');

      expect(spec.volumes.find(({ name }) => name === mount.name).secret).to.deep.include({
        secretName: 'stores',
        optional: true,
        items: [{ key: 'ca.pem', path: 'ca.pem' }],
      });
    }
  });

  it('has pods that the restricted security standard admits', async () => {
    const items = Object.entries(pods).map(([name, { spec }]) => ({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name, namespace: cluster.workerNamespace },
      spec: { ...spec, serviceAccountName: 'default', serviceAccount: 'default' },
    }));
    const create = (list) =>
      cluster.run('kubectl', ['create', '--dry-run=server', '-f', '-'], {
        input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: list }),
      });

    expect(await create(items)).to.include({ exitCode: 0 });
    const { stderr } = await create([{ ...items[0], spec: { ...items[0].spec, securityContext: {} } }]);
    expect(stderr).to.contain('violates PodSecurity');
  });

  it("lets the supervisor manage workers' pods, and read no Secret anywhere", async () => {
    const can = async (verb, resource, namespace) => {
      const options = { kubeconfig: cluster.supervisorKubeconfig };
      return (await cluster.run('kubectl', ['auth', 'can-i', verb, resource, '-n', namespace], options)).stdout.trim();
    };
    const { namespace, workerNamespace } = cluster;

    expect(await can('create', 'pods', workerNamespace)).to.equal('yes');
    expect(await can('create', 'secrets', workerNamespace)).to.equal('yes');
    expect(await can('list', 'secrets', workerNamespace)).to.equal('no');
    expect(await can('get', 'secrets', namespace)).to.equal('no');
    expect(await can('create', 'pods', namespace)).to.equal('no');
  });

  it('opens the services to the control plane alone, and only the gateway to workers', async () => {
    const matches = ({ matchLabels = {}, matchExpressions = [] }, labels) =>
      Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
      matchExpressions.every(({ key, values }) => values.includes(labels[key]));
    const selected = (selector) => Object.keys(pods).filter((name) => matches(selector, pods[name].metadata.labels));
    const { spec: closed } = await get('networkpolicy', 'nythronix-metrics');
    const { spec: services } = await get('networkpolicy', 'nythronix-services');
    const { spec: workers } = await get('networkpolicy', 'nythronix-workers', '-n', cluster.workerNamespace);
    const workerPeers = workers.egress.flatMap(({ to = [] }) => to).filter(({ podSelector }) => podSelector);

    expect(selected(closed.podSelector)).to.have.members(Object.keys(pods));
    expect(selected(services.podSelector)).to.have.members(CONTROL_PLANE.filter((name) => name !== 'gateway'));
    expect(selected(services.ingress[0].from[0].podSelector)).to.have.members([...CONTROL_PLANE]);
    expect(workerPeers.flatMap(({ podSelector }) => selected(podSelector))).to.eql(['gateway']);
    expect(workers).to.not.have.property('ingress');
  });

  for (const [option, message] of [
    ['storesSecret=', 'Set storesSecret'],
    ['ingress.enabled=true', 'Set trustedProxies'],
    ['publicUrl=nythronix.example.com', 'publicUrl must look like'],
    ['publicUrl=http://nythronix.example.com', 'set allowHttp'],
    ['workers.namespace=nythronix', 'workers.namespace must differ'],
  ]) {
    it(`says what is wrong with ${option}`, async () => {
      const { stderr } = await cluster.run('helm', ['template', CHART, ...REQUIRED_VALUES, `--set=${option}`]);

      expect(stderr).to.contain(message);
    });
  }
});
