import { runProcess } from '@nythronix/kit/client/runProcess';
import { settingsSchema } from './settings.ts';
import { startSupervisor } from './supervisor.ts';

runProcess('supervisor', settingsSchema, startSupervisor);
