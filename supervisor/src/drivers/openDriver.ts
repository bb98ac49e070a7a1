import { SettingsError } from '@nythronix/kit/settings';
import type { Settings } from '../settings.ts';
import type { Driver } from './driver.ts';
import { ProcessDriver } from './processDriver.ts';

export async function openDriver(settings: Settings): Promise<Driver> {
  const { NYX_SUPERVISOR_DIR: folder, NYX_WORKER_ENTRY: entry } = settings;
  if (settings.NYX_MODE === 'saas') {
    throw new SettingsError('NYX_DRIVER: the process driver isolates nothing, so SaaS mode needs docker or kubernetes');
  }
  if (!folder || !entry)
    throw new SettingsError('NYX_SUPERVISOR_DIR and NYX_WORKER_ENTRY: the process driver needs both');
  return ProcessDriver.open(folder, [process.execPath, '--max-semi-space-size=4', entry], {
    NYX_SERVER: settings.NYX_SERVER,
    NYX_CA_FILE: settings.NYX_CA_FILE,
    NYX_PLAINTEXT: String(settings.NYX_PLAINTEXT),
  });
}
