import { readFileSync } from 'node:fs';
import { messageOf } from '@nythronix/kit/common/errors';
import { SettingsError } from '@nythronix/kit/client/settings';
import { parse } from 'dotenv';
import { agentSettings } from './settings.ts';

const PROXY_NAMES = ['HTTPS_PROXY', 'NO_PROXY'];
const NAMES = [...Object.keys(agentSettings.shape), ...PROXY_NAMES];

/**
 * Puts the settings in the file that NYX_AGENT_SETTINGS names over the environment's.
 * A line that it does not understand is an error: a mistyped NYX_READS_ONLY must not leave the machine open.
 */
export function loadSettingsFile(env: NodeJS.ProcessEnv): void {
  const path = env['NYX_AGENT_SETTINGS'];
  if (!path) return;
  for (const [index, line] of linesOf(path).entries()) {
    if (/^\s*([#;]|$)/.test(line)) continue;
    const place = `${path}, line ${index + 1}`;
    const [typedName, value] = Object.entries(parse(line.trim()))[0] ?? [];
    if (!typedName) throw new SettingsError(`${place}: it must look like NAME=value.`);
    const name = typedName.toUpperCase();
    if (!NAMES.includes(name) && !NAMES.includes(name.replace(/_FILE$/, ''))) {
      throw new SettingsError(`${place}: ${typedName} is not a setting. The settings are ${NAMES.join(', ')}.`);
    }
    env[PROXY_NAMES.includes(name) ? name.toLowerCase() : name] = value;
  }
}

function linesOf(path: string): string[] {
  try {
    return readFileSync(path, 'utf8').split(/\r\n?|\n/);
  } catch (error) {
    throw new SettingsError(`Cannot read the agent's settings: ${messageOf(error)}`);
  }
}
