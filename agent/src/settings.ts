import {
  clientSettings,
  numberSetting,
  pathsSetting,
  switchSetting,
  textSetting,
} from '@nythronix/kit/client/settings';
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
  NYX_REMOTE_UPGRADES: switchSetting.describe('Let an approved card replace this agent with a newer one.'),
  NYX_INSPECT: switchSetting.describe(
    'Let built-in reads see processes, sockets, names, logs and the firewall as root does.',
  ),
  NYX_READ_MEMORY_MIB: numberSetting
    .min(16, 'it must be at least 16')
    .max(2 ** 24)
    .default(512)
    .describe('The memory that one read may take.'),
  NYX_READ_TEMPORARY_MIB: numberSetting
    .max(2 ** 24)
    .default(256)
    .describe('The temporary files that one read may keep.'),
  NYX_NO_LANDLOCK: switchSetting.describe('Confine reads with seccomp alone, as on a kernel that has no Landlock.'),
});
export type AgentSettings = z.infer<typeof agentSettings>;
