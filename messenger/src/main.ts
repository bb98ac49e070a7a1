import { runProcess } from '@nythronix/kit/client/runProcess';
import { startMessenger } from './messenger.ts';
import { settingsSchema } from './settings.ts';

runProcess('messenger', settingsSchema, async (settings, log, quit) => startMessenger(settings, log, quit));
