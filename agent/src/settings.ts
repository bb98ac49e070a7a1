import { clientSettings, pathsSetting, switchSetting, textSetting } from '@nythronix/kit/client/settings';
import type { z } from 'zod';

export const agentSettings = clientSettings.extend({
  NYX_AGENT_SETTINGS: textSetting
    .optional()
    .describe('A file of NAME=value lines that come before the environment. The installer writes one.'),
  NYX_AGENT_DIR: textSetting
    .default('/var/lib/nythronix-agent')
    .describe("The folder that holds the agent's credential and journal."),
  NYX_ENROL_TOKEN: textSetting.optional().describe('An enrolment token. It is used only if no credential is stored.'),
  NYX_AGENT_NAME: textSetting.optional().describe("The name to enrol under. Unset: the machine's host name."),
  NYX_PROTECTED_PATHS: pathsSetting.describe('More paths that no read may reach unasked, separated by colons.'),
  NYX_READS_ONLY: switchSetting.describe('Run only the built-in reads, whatever the control plane says.'),
});
export type AgentSettings = z.infer<typeof agentSettings>;
