import type { Caller } from '@nythronix/kit/service/serve';
import type { MemoryInternalServiceImplementation } from '@nythronix/proto/memory';
import type { Rollups } from '../domain/rollups.ts';

export function internalHandlers(rollups: Rollups): MemoryInternalServiceImplementation<Caller> {
  return {
    async noteActivity(request, { principal }) {
      await rollups.noteActivity(principal.organizationId, request);
      return {};
    },
  };
}
