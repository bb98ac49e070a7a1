import { Mesh, type MeshClient } from '@nythronix/kit/service/mesh';
import { HostServiceDefinition } from '@nythronix/proto/identity';

export type HostService = MeshClient<HostServiceDefinition>;

/** What it takes to act as the host: the gateway's internal address and the mesh secret. */
export interface HostAccess {
  gatewayAddress: string;
  meshSecret: string;
}

export async function withHostService<Result>(
  { gatewayAddress, meshSecret }: HostAccess,
  work: (host: HostService) => Promise<Result>,
): Promise<Result> {
  const mesh = new Mesh('host', meshSecret, { identity: gatewayAddress });
  try {
    return await work(mesh.client(HostServiceDefinition));
  } finally {
    mesh.close();
  }
}
