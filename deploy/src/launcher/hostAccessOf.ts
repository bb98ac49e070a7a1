import { DataFolder } from './DataFolder.ts';
import type { Settings } from '../settings.ts';
import type { HostAccess } from '../mesh/withHostService.ts';

/** Finds the running gateway: by its own settings when run beside it in a container, or else by the data folder. */
export function hostAccessOf({ NYX_LISTEN, NYX_MESH_SECRET, NYX_DATA_DIR }: Settings): HostAccess {
  if (NYX_LISTEN && NYX_MESH_SECRET) return { gatewayAddress: dialAddress(NYX_LISTEN), meshSecret: NYX_MESH_SECRET };
  const folder = new DataFolder(NYX_DATA_DIR);
  const { meshSecret } = folder.readSecrets();
  const running = folder.runningCopy();
  if (!running) throw new Error(`Nythronix is not running in ${folder.path}. Start it first.`);
  return { gatewayAddress: running.gatewayAddress, meshSecret };
}

/** Where to call a server of this machine that listens on `listen`. */
export function dialAddress(listen: string): string {
  return listen.replace(/^(0\.0\.0\.0|\[::])/, '127.0.0.1');
}
