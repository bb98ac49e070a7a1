import type { Mesh } from '@nythronix/kit/service/mesh';
import { actorOf } from '@nythronix/kit/service/principal';
import type { Caller } from '@nythronix/kit/service/serve';
import { MachineInternalServiceDefinition } from '@nythronix/proto/exec';
import type { UpgradeServiceImplementation } from '@nythronix/proto/identity';
import type { Installer } from '../install/installer.ts';

const CHUNK_BYTES = 256 * 1024;

export function upgradeHandlers(mesh: Mesh, installer: Installer): UpgradeServiceImplementation<Caller> {
  const exec = mesh.client(MachineInternalServiceDefinition);
  return {
    async requestUpgrade(request, { principal }) {
      const upgrade = await installer.describe();
      const { organizationId } = principal;
      return exec.postUpgrade({ ...request, upgrade, requester: actorOf(principal) }, { organizationId });
    },
    async *downloadAgent({ name }) {
      const archive = await installer.gzipped(name);
      for (let start = 0; start < archive.length; start += CHUNK_BYTES) {
        yield { data: archive.subarray(start, start + CHUNK_BYTES) };
      }
    },
  };
}
