import { mkdir } from 'node:fs/promises';
import { proxyVariables } from './link/proxyVariables.ts';
import type { AgentSettings } from './settings.ts';

/** What must be in place before the agent dials: its proxy and its folder. */
export async function prepare(settings: AgentSettings): Promise<void> {
  Object.assign(process.env, proxyVariables(process.env, settings.NYX_SERVER));
  await mkdir(settings.NYX_AGENT_DIR, { recursive: true, mode: 0o700 });
}
