import { runProcess } from '@nythronix/kit/client/runProcess';
import { startApprovalService } from './service.ts';
import { settingsSchema } from './settings.ts';

runProcess('svc-approval', settingsSchema, startApprovalService);
