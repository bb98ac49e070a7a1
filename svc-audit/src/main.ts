import { runProcess } from '@nythronix/kit/client/runProcess';
import { startAuditService } from './service.ts';
import { settingsSchema } from './settings.ts';

runProcess('svc-audit', settingsSchema, startAuditService);
