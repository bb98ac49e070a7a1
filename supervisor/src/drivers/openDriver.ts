import { SettingsError } from '@nythronix/kit/client/settings';
import type { Settings } from '../settings.ts';
import type { ContainerTemplate, Driver } from './driver.ts';
import { ProcessDriver } from './processDriver.ts';
import { withHostNetwork } from './withHostNetwork.ts';

/** The engines' clients are large, so each is loaded only where it is used. */
export async function openDriver(settings: Settings): Promise<Driver> {
  const required = (name: keyof Settings): string => {
    const value = settings[name];
    if (typeof value !== 'string') throw new SettingsError(`${name}: the ${settings.NYX_DRIVER} driver needs it`);
    return value;
  };
  const env = {
    NYX_SERVER: settings.NYX_WORKER_SERVER ?? settings.NYX_SERVER,
    NYX_CA: settings.NYX_CA ?? '',
    NYX_PLAINTEXT: String(settings.NYX_PLAINTEXT),
  };
  const template = (): ContainerTemplate =>
    withHostNetwork(
      {
        image: required('NYX_WORKER_IMAGE'),
        command: ['node', 'dist/worker.mjs'],
        env,
        memoryMib: settings.NYX_WORKER_MEMORY_MIB,
      },
      process.env,
    );

  if (settings.NYX_DRIVER === 'docker') {
    const { DockerDriver } = await import('./dockerDriver.ts');
    return new DockerDriver(template(), required('NYX_WORKER_NETWORK'));
  }
  if (settings.NYX_DRIVER === 'kubernetes') {
    const { KubernetesDriver, defaultKubeConfig } = await import('./kubernetesDriver.ts');
    const placement = { nodeSelector: settings.NYX_WORKER_NODE_SELECTOR, tolerations: settings.NYX_WORKER_TOLERATIONS };
    return new KubernetesDriver({ ...template(), ...placement }, required('NYX_WORKER_NAMESPACE'), defaultKubeConfig());
  }
  if (settings.NYX_MODE === 'saas') {
    throw new SettingsError('NYX_DRIVER: the process driver isolates nothing, so SaaS mode needs docker or kubernetes');
  }
  const command: [string, ...string[]] = [process.execPath, '--max-semi-space-size=4', required('NYX_WORKER_ENTRY')];
  return ProcessDriver.open(required('NYX_SUPERVISOR_DIR'), command, env);
}
