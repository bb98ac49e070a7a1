import { CoreV1Api, KubeConfig } from '@kubernetes/client-node';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { StandInContainer } from '@nythronix/e2e/StandInContainer';
import { repeat } from '@nythronix/kit/client/running';

export function kubeConfigAt(path) {
  const config = new KubeConfig();
  config.loadFromFile(path);
  return config;
}

/** The test cluster has no node. This runs each pod's command as a process, and reports its end as a kubelet does. */
export function startStandInKubelet(kubeconfig, namespace) {
  const api = kubeConfigAt(kubeconfig).makeApiClient(CoreV1Api);
  const containers = new Map();

  async function tend(pod) {
    const { name } = pod.metadata;
    const [{ command, envFrom, image }] = pod.spec.containers;
    if (!containers.has(name)) {
      const { data } = await api.readNamespacedSecret({ namespace, name: envFrom[0].secretRef.name });
      const env = Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]);
      containers.set(name, new StandInContainer(command, Object.fromEntries(env), CHECKOUT));
    }
    const { exitCode, output } = containers.get(name);
    if (exitCode === undefined || pod.status.phase === 'Failed') return;
    const terminated = { exitCode, reason: 'Error', message: Buffer.concat(output.map(({ data }) => data)).toString() };
    const container = { name: 'worker', image, imageID: '', ready: false, restartCount: 0, state: { terminated } };
    const body = { ...pod, status: { ...pod.status, phase: 'Failed', containerStatuses: [container] } };
    await api.replaceNamespacedPodStatus({ namespace, name, body });
  }

  const loop = repeat({ name: 'tending pods', intervalMs: 100, log: console }, async () => {
    const { items } = await api.listNamespacedPod({ namespace });
    // A pod can be seen before its Secret, or be deleted meanwhile.
    for (const pod of items) await tend(pod).catch((error) => error.code === 404 || Promise.reject(error));
    for (const [name, container] of containers) {
      if (!items.some((pod) => pod.metadata.name === name)) await container.end(0);
    }
  });
  return {
    api,
    async stop() {
      await loop.stop();
      for (const container of containers.values()) await container.end(0);
    },
  };
}
