import type { Routes } from '@nythronix/kit/service/serve';
import { MemoryServiceDefinition } from '@nythronix/proto/memory';
import type { Maskings } from '../domain/maskings.ts';

/** These calls of MemoryService are served here, because only the gateway reaches every service. */
export function addMaskingRoutes(routes: Routes, maskings: Maskings): void {
  const { maskSecret, listMaskings } = MemoryServiceDefinition.methods;
  routes.add(
    { ...MemoryServiceDefinition, methods: { maskSecret, listMaskings } },
    {
      async maskSecret({ text, background }, { principal, signal }) {
        const masking = await maskings.start(principal, text);
        return { masking: background ? masking : await maskings.awaitMessages(masking.id, signal) };
      },
      async listMaskings(_request, { principal }) {
        return { maskings: await maskings.list(principal.organizationId) };
      },
    },
  );
}
