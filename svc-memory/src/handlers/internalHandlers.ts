import type { Caller } from '@nythronix/kit/service/serve';
import type { MemoryInternalServiceImplementation } from '@nythronix/proto/memory';
import type { Rollups } from '../domain/rollups.ts';
import type { Masker } from '@nythronix/kit/service/masker';

export function internalHandlers(rollups: Rollups, masker: Masker): MemoryInternalServiceImplementation<Caller> {
  return {
    maskText(request, { principal }) {
      return masker.answer(principal.organizationId, request);
    },
    async noteActivity(request, { principal }) {
      await rollups.noteActivity(principal.organizationId, request);
      return {};
    },
  };
}
