import { runProcess } from '@nythronix/kit/client/runProcess';
import { startMemoryService } from './service.ts';
import { settingsSchema } from './settings.ts';

runProcess('svc-memory', settingsSchema, startMemoryService);
