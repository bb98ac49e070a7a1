import type { Caller } from '@nythronix/kit/service/serve';
import type { AuditServiceImplementation } from '@nythronix/proto/audit';
import type { AuditLog } from '../domain/auditLog.ts';
import type { Checkpoints } from '../domain/checkpoints.ts';

export function auditHandlers(auditLog: AuditLog, checkpoints: Checkpoints): AuditServiceImplementation<Caller> {
  return {
    async listEvents(request, { principal }) {
      const { items, nextPageToken } = await auditLog.list(principal.organizationId, request);
      return { events: items, nextPageToken };
    },
    async listActors(request, { principal }) {
      const { items, nextPageToken } = await auditLog.listActors(principal.organizationId, request);
      return { actors: items, nextPageToken };
    },
    async *followEvents({ afterSequence }, { principal, signal }) {
      for await (const event of auditLog.follow(principal.organizationId, afterSequence, signal)) yield { event };
    },
    async *exportEvents({ filter }, { principal: { organizationId } }) {
      for await (const events of auditLog.batches({ organizationId, filter })) yield { events };
    },
    async verifyChain({ checkpoint }, { principal: { organizationId } }) {
      return auditLog.verify(organizationId, checkpoint ? [checkpoints.accept(organizationId, checkpoint)] : []);
    },
    async createCheckpoint(_request, { principal }) {
      return { checkpoint: checkpoints.sign(await auditLog.head(principal.organizationId)) };
    },
  };
}
