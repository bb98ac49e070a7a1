import { once } from 'node:events';
import { createServer } from 'node:http';
import { KubeConfig } from '@kubernetes/client-node';
import { testCluster } from '@nythronix/e2e/testCluster';
import { expect } from 'chai';
import { nameOf } from '../src/drivers/copyNames.ts';
import { KubernetesDriver } from '../src/drivers/kubernetesDriver.ts';
import { podFailure } from '../src/drivers/podFailure.ts';
import { driverContract, newCopy, TEMPLATE } from './support/driverContract.ts';
import { kubeConfigAt, startStandInKubelet } from './support/StandInKubelet.ts';

describe("the kubernetes driver, on a real API server with the chart's rights", () => {
  let cluster, kubelet, namespace;
  const open = (where = namespace) => new KubernetesDriver(TEMPLATE, where, kubeConfigAt(cluster.supervisorKubeconfig));

  before(async function () {
    this.timeout(400_000); // The first run fetches the programs.
    cluster = await testCluster();
    namespace = cluster.workerNamespace;
    kubelet = startStandInKubelet(cluster.adminKubeconfig, namespace);
  });
  after(() => kubelet?.stop());

  driverContract(open);

  it('keeps the key out of the pod, in a Secret that goes with it', async () => {
    const copy = newCopy();
    await open().start({ ...copy, env: { LITELLM_API_KEY: 'sk-marked' } });
    const target = { namespace, name: nameOf(copy) };
    const [pod, secret] = [await kubelet.api.readNamespacedPod(target), await kubelet.api.readNamespacedSecret(target)];
    expect(JSON.stringify(pod)).to.not.include('sk-marked');
    expect(pod.spec).to.include({ restartPolicy: 'Never', automountServiceAccountToken: false });
    expect(atob(secret.data.LITELLM_API_KEY)).to.equal('sk-marked');
    expect(secret.metadata.ownerReferences[0].uid).to.equal(pod.metadata.uid);

    await open().remove(copy);
    expect((await kubelet.api.listNamespacedSecret({ namespace })).items).to.deep.equal([]);
  });

  it('puts a pod where the settings say', async () => {
    const copy = newCopy();
    const placement = { nodeSelector: { pool: 'ops' }, tolerations: [{ key: 'ops', operator: 'Exists' }] };
    const config = kubeConfigAt(cluster.supervisorKubeconfig);
    await new KubernetesDriver({ ...TEMPLATE, ...placement }, namespace, config).start({ ...copy, env: {} });
    const { spec } = await kubelet.api.readNamespacedPod({ namespace, name: nameOf(copy) });
    expect(spec.nodeSelector).to.deep.equal(placement.nodeSelector);
    expect(spec.tolerations[0]).to.include(placement.tolerations[0]);
  });

  it('leaves no pod behind when its Secret is refused', async () => {
    const failure = await open()
      .start({ ...newCopy(), env: { TOO_LARGE: 'x'.repeat(2 ** 20) } })
      .catch(String);
    expect(failure).to.match(/Kubernetes answered 422: .*Too long/);
    expect(await open().list()).to.deep.equal([]);
  });

  it("has no rights in the control plane's namespace, and says so", async () => {
    expect(await open(cluster.namespace).list().catch(String)).to.match(/answered 403: pods is forbidden/);
  });
});

describe('the kubernetes driver, on an API server that never answers', () => {
  it('gives up on every call', async () => {
    const silent = createServer(() => {}).listen(0, '127.0.0.1');
    await once(silent, 'listening');
    const config = new KubeConfig();
    const server = `http://127.0.0.1:${silent.address().port}`;
    config.loadFromClusterAndUser({ name: 'silent', server, skipTLSVerify: true }, { name: 'supervisor' });
    const driver = new KubernetesDriver(TEMPLATE, 'workers', config, 50);

    const calls = [driver.list(), driver.start({ ...newCopy(), env: {} }), driver.remove(newCopy())];
    const failures = await Promise.all(calls.map((call) => call.catch(String)));
    silent.close();

    expect(failures).to.deep.equal(Array(3).fill('Error: Kubernetes did not answer in time.'));
  });
});

describe('why a pod fails', () => {
  const inState = (state) => ({ containerStatuses: [{ state }] });
  const failureAt = (ageMs, status) =>
    podFailure({ metadata: { creationTimestamp: new Date(0) }, status }, ageMs)?.text;

  it('is told at once for a missing image, an eviction and a lack of memory', () => {
    expect(failureAt(0, inState({ waiting: { reason: 'ErrImagePull', message: 'no tag' } }))).to.include('no tag');
    expect(failureAt(0, { phase: 'Failed', reason: 'Evicted', message: 'disk pressure' })).to.include('disk pressure');
    expect(failureAt(0, inState({ terminated: { reason: 'OOMKilled' } }))).to.include('NYX_WORKER_MEMORY_MIB');
  });

  it('is told after a minute for a pod that finds no node', () => {
    const status = { conditions: [{ type: 'PodScheduled', status: 'False', message: '0/3 nodes are available' }] };
    expect(failureAt(30_000, status)).to.equal(undefined);
    expect(failureAt(61_000, status)).to.include('0/3 nodes');
  });
});
