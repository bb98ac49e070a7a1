import type { Caller } from '@nythronix/kit/service/serve';
import type { RunbookServiceImplementation } from '@nythronix/proto/exec';
import type { Domain } from '../domain/domain.ts';
import { getRunbook, pageOfRunbooks, removeRunbook, saveRunbook } from '../domain/runbooks.ts';

export function runbookHandlers({ database }: Domain): RunbookServiceImplementation<Caller> {
  return {
    async listRunbooks(request, { principal }) {
      const { items, nextPageToken } = await pageOfRunbooks(database, principal.organizationId, request);
      return { runbooks: items, nextPageToken };
    },
    async getRunbook({ runbook, version }, { principal }) {
      return { runbook: await getRunbook(database, principal.organizationId, runbook, version) };
    },
    async saveRunbook(request, { principal }) {
      return { runbook: await saveRunbook(database, principal, request) };
    },
    async deleteRunbook({ runbook }, { principal }) {
      await removeRunbook(database, principal, runbook);
      return {};
    },
  };
}
