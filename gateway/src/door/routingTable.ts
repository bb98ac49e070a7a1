import { isPublic } from '@nythronix/kit/service/authorize';
import type { Mesh } from '@nythronix/kit/service/mesh';
import { type MethodContract, methodContracts } from '@nythronix/proto/contracts';
import { Upstream } from './upstream.ts';

export interface Route extends Omit<MethodContract, 'requestType'> {
  upstream: Pick<Upstream, 'request' | 'close'>;
  /** Unset: the path that was called. */
  upstreamPath?: string;
}

const REFLECTION_PATH = '/grpc.reflection.v1.ServerReflection/ServerReflectionInfo';
const OPEN_TO_ALL = { area: 'grpc', access: { anyone: true }, requestStream: false, responseStream: false };

/** Every path that the door serves. An internal RPC is simply not among them. */
export function routingTable(mesh: Mesh, ownAddress: string): Map<string, Route> {
  const own = new Upstream(ownAddress);
  const upstreams = new Map([['identity', own]]);
  const routes = new Map<string, Route>();
  for (const [path, contract] of methodContracts) {
    if (!isPublic(contract.access)) continue;
    const upstream = upstreams.get(contract.area) ?? new Upstream(mesh.addressOf(path));
    upstreams.set(contract.area, upstream);
    routes.set(path, { ...contract, upstream });
  }

  routes.set('/grpc.health.v1.Health/Check', { ...OPEN_TO_ALL, upstream: own });
  routes.set('/grpc.health.v1.Health/Watch', { ...OPEN_TO_ALL, responseStream: true, upstream: own });
  // The two versions of reflection are the same on the wire.
  const reflection = { ...OPEN_TO_ALL, requestStream: true, responseStream: true, upstream: own };
  routes.set(REFLECTION_PATH, reflection);
  routes.set(REFLECTION_PATH.replace('.v1.', '.v1alpha.'), { ...reflection, upstreamPath: REFLECTION_PATH });
  return routes;
}
