import { once } from 'node:events';
import {
  CONTROL_PLANE,
  controlPlaneSpec,
  type Environment,
  type MeshLayout,
  socketAddresses,
} from '../mesh/processSpecs.ts';
import type { Settings } from '../settings.ts';
import { assertRedisAnswers } from '../stores/assertRedisAnswers.ts';
import { withProgress } from '../withProgress.ts';
import { assertPortFree } from './assertPortFree.ts';
import { DataFolder } from './DataFolder.ts';
import { publicUrlOf, readyMessage } from './readyMessage.ts';
import { settingsFor } from './settingsFor.ts';
import { type Launch, startClients } from './startClients.ts';
import { withStores } from './withStores.ts';

/** Runs the whole product on this machine until the signal aborts. */
export async function launch(packageFolder: string, settings: Settings, signal: AbortSignal): Promise<void> {
  const { NYX_HOST: host, NYX_PORT: port, NYX_GRPC_PORT: grpcPort } = settings;
  if (port === grpcPort) throw new Error(`NYX_PORT and NYX_GRPC_PORT must differ, and both are ${port}.`);
  const folder = new DataFolder(settings.NYX_DATA_DIR);
  const unlock = await folder.takeOver(signal);
  try {
    await assertPortFree(host, port, 'NYX_PORT');
    await assertPortFree(host, grpcPort, 'NYX_GRPC_PORT');
    const secrets = folder.readOrCreateSecrets();
    const url = publicUrlOf(settings);
    console.error(`Starting Nythronix in ${folder.path}`);

    await withStores(folder, settings, signal, async ({ fleet, stores, socketFolder }) => {
      if (settings.NYX_REDIS_URL) await assertRedisAnswers(settings.NYX_REDIS_URL);
      const addresses = socketAddresses(socketFolder);
      const layout: MeshLayout = { packageFolder, dataFolder: folder.path, stores, secrets, addresses, port, grpcPort };
      await serve({ folder, settings, layout, fleet, url, signal });
    });
  } finally {
    unlock();
  }
}

async function serve(running: Launch): Promise<void> {
  const { folder, settings, layout, fleet, url, signal } = running;
  // A browser keeps a session for one host name, so every link must have the same.
  const env: Environment = { ...process.env, NYX_PUBLIC_URL: url };
  if (!settings.NYX_MYSQL_URL) env.NYX_MYSQL_DISK = folder.path;
  const specs = CONTROL_PLANE.map((name) => controlPlaneSpec(layout, name, settingsFor(name, settings, env)));
  await withProgress('Starting the control plane', () => fleet.start(specs, signal));

  const withdraw = folder.announce({ mysqlUrl: layout.stores.mysqlUrl, gatewayAddress: layout.addresses.gateway });
  try {
    const clients = await withProgress('Starting the worker and the agent', () => startClients(running));
    console.log(readyMessage(url, folder.file('cli.json'), clients, process.env));
    if (!signal.aborted) await once(signal, 'abort');
    console.error('Stopping…');
  } finally {
    withdraw();
  }
}
