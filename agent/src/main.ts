import { runProcess } from '@nythronix/kit/runProcess';
import { startAgent } from './agent.ts';
import { agentSettings } from './settings.ts';

runProcess('agent', agentSettings, startAgent);
