import { runProcess } from '@nythronix/kit/runProcess';
import { startExecService } from './service.ts';
import { settingsSchema } from './settings.ts';

runProcess('svc-exec', settingsSchema, startExecService);
