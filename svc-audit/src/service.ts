import type { Logger } from '@nythronix/kit/client/log';
import { openPlatform } from '@nythronix/kit/service/platform';
import type { Running } from '@nythronix/kit/client/running';
import { AuditInternalServiceDefinition, AuditServiceDefinition } from '@nythronix/proto/audit';
import { AuditLog } from './domain/auditLog.ts';
import { Checkpoints } from './domain/checkpoints.ts';
import { auditHandlers } from './handlers/auditHandlers.ts';
import { internalHandlers } from './handlers/internalHandlers.ts';
import type { Settings } from './settings.ts';
import { schema } from './store/schema.ts';

export async function startAuditService(settings: Settings, log: Logger): Promise<Running> {
  const platform = await openPlatform(schema, settings, log);
  const auditLog = new AuditLog(platform);
  const checkpoints = new Checkpoints(settings.NYX_MESH_SECRET, platform.clock);

  return platform.serve((routes) => {
    routes.add(AuditServiceDefinition, auditHandlers(auditLog, checkpoints));
    routes.add(AuditInternalServiceDefinition, internalHandlers(auditLog));
  });
}
