import { runProcess } from '@nythronix/kit/client/runProcess';
import { startChatService } from './service.ts';
import { settingsSchema } from './settings.ts';

runProcess('svc-chat', settingsSchema, startChatService);
