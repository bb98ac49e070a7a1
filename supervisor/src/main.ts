import { runProcess } from '@nythronix/kit/runProcess';
import { settingsSchema } from './settings.ts';
import { startSupervisor } from './supervisor.ts';

runProcess('supervisor', settingsSchema, startSupervisor);
