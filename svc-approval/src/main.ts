import { runProcess } from '@nythronix/kit/runProcess';
import { startApprovalService } from './service.ts';
import { settingsSchema } from './settings.ts';

runProcess('svc-approval', settingsSchema, startApprovalService);
