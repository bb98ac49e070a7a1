import { runProcess } from '@nythronix/kit/client/runProcess';
import { startGateway } from './service.ts';
import { settingsSchema } from './settings.ts';

runProcess('gateway', settingsSchema, startGateway);
