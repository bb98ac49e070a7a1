import type { Caller } from '@nythronix/kit/service/serve';
import type { AuditInternalServiceImplementation } from '@nythronix/proto/audit';
import type { AuditLog } from '../domain/auditLog.ts';

export function internalHandlers(auditLog: AuditLog): AuditInternalServiceImplementation<Caller> {
  return {
    async appendEvents({ events }, { principal }) {
      if (events.length > 0) await auditLog.append(principal.organizationId, events);
      return {};
    },
    maskText(request, { principal }) {
      return auditLog.masker(principal).answer(principal.organizationId, request);
    },
  };
}
