import { runProcess } from '@nythronix/kit/runProcess';
import { startGateway } from './service.ts';
import { settingsSchema } from './settings.ts';

runProcess('gateway', settingsSchema, startGateway);
