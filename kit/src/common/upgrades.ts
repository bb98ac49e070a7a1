// What the agent and the server both go by in a remote upgrade.

/** What an agent announces if it knows of remote upgrades, and if its machine's owner allows them too. */
export const UPGRADE_CAPABILITY = 'upgrade';
export const UPGRADE_ALLOWED_CAPABILITY = 'upgrade_allowed';

/** Negative if the first is older. */
export function compareVersions(first: string, second: string): number {
  return first.localeCompare(second, 'en', { numeric: true });
}
