import { mkdir } from 'node:fs/promises';
import { messageOf } from '@nythronix/kit/errors';
import { gatewayAddressOf } from '@nythronix/kit/gatewayClient';
import { SettingsError } from '@nythronix/kit/settings';
import { proxyVariables } from './link/proxyVariables.ts';
import type { AgentSettings } from './settings.ts';

/** What must be in place before the agent dials: its folder, its proxy, and any CA file that it was given. */
export async function prepare(settings: AgentSettings): Promise<void> {
  Object.assign(process.env, proxyVariables(process.env, settings.NYX_SERVER));
  await mkdir(settings.NYX_AGENT_DIR, { recursive: true, mode: 0o700 });
  try {
    gatewayAddressOf(settings);
  } catch (error) {
    throw new SettingsError(`NYX_CA_FILE: ${messageOf(error)}`);
  }
}
