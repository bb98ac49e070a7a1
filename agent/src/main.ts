import './leanRuntime.ts';
import { messageOf } from '@nythronix/kit/common/errors';
import { BAD_SETTINGS_EXIT_CODE, runProcess } from '@nythronix/kit/client/runProcess';
import { readSettings, SettingsError } from '@nythronix/kit/client/settings';
import manifest from '../package.json' with { type: 'json' };
import { startAgent } from './agent.ts';
import { ensureEnrolled } from './link/ensureEnrolled.ts';
import { describeLink } from './link/linkStatus.ts';
import { agentSettings } from './settings.ts';
import { loadSettingsFile } from './settingsFile.ts';

/** At a shutdown the agent waits for rollbacks. The systemd unit allows as long. */
const STOP_TIMEOUT_MS = 30 * 60 * 1000;

const USAGE = `Usage: nythronix-agent [command]

  run               Connect, and run what the control plane sends. The default.
  status [--wait]   Say whether the running agent is connected, or why not. --wait gives it time to connect.
  enrol [--again]   Trade NYX_ENROL_TOKEN for a credential, unless the stored one works. --again replaces even that.
  --version`;

async function perform(command: string): Promise<string | void> {
  loadSettingsFile(process.env);
  switch (command) {
    case 'run':
      return runProcess('agent', agentSettings, (settings, log) => startAgent(settings, log), STOP_TIMEOUT_MS);
    case 'status':
    case 'status --wait':
      return describeLink(readSettings(agentSettings), { wait: command.endsWith('--wait') });
    case 'enrol':
    case 'enrol --again':
      return ensureEnrolled(readSettings(agentSettings), { again: command.endsWith('--again') });
    case '--version':
      return manifest.version;
    case '--help':
      return USAGE;
    default:
      throw new SettingsError(USAGE);
  }
}

perform(process.argv.slice(2).join(' ') || 'run').then(
  (answer) => answer && console.log(answer),
  (error: unknown) => {
    console.error(messageOf(error));
    process.exit(error instanceof SettingsError ? BAD_SETTINGS_EXIT_CODE : 1);
  },
);
