import { runProcess } from '@nythronix/kit/runProcess';
import { startAuditService } from './service.ts';
import { settingsSchema } from './settings.ts';

runProcess('svc-audit', settingsSchema, startAuditService);
