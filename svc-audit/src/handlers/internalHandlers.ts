import type { Caller } from '@nythronix/kit/serve';
import type { AuditInternalServiceImplementation } from '@nythronix/proto/audit';
import type { AuditLog } from '../domain/auditLog.ts';

export function internalHandlers(auditLog: AuditLog): AuditInternalServiceImplementation<Caller> {
  return {
    async appendEvent({ event }, { principal }) {
      if (event) await auditLog.append(principal.organizationId, event);
      return {};
    },
    async maskText(masking, { principal }) {
      await auditLog.mask(principal, masking);
      return {};
    },
  };
}
