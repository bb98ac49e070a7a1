import { runProcess } from '@nythronix/kit/client/runProcess';
import { startExecService } from './service.ts';
import { settingsSchema } from './settings.ts';

runProcess('svc-exec', settingsSchema, startExecService);
