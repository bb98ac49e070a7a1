import { connectGateway, gatewayAddressOf } from '@nythronix/kit/client/gatewayClient';
import type { Logger } from '@nythronix/kit/client/log';
import { repeat, type Running } from '@nythronix/kit/client/running';
import { openDriver } from './drivers/openDriver.ts';
import { Reconciler } from './reconciler.ts';
import type { Settings } from './settings.ts';
import { WorkerConfigs } from './workerConfigs.ts';

/** Stopping leaves the workers running, for the next supervisor to adopt. */
export async function startSupervisor(settings: Settings, log: Logger): Promise<Running> {
  const driver = await openDriver(settings);
  const gateway = connectGateway(gatewayAddressOf(settings), settings.NYX_SUPERVISOR_TOKEN);
  const configs = new WorkerConfigs(settings, log, driver.setUp);
  const reconciler = new Reconciler({ gateway, driver, configs, log, graceMs: settings.NYX_HUNG_GRACE_SECS * 1000 });
  const loop = repeat({ name: 'reconciling', intervalMs: settings.NYX_POLL_MS, log }, (signal) =>
    reconciler.cycle(signal),
  );
  return {
    async stop() {
      await loop.stop();
      gateway.close();
    },
  };
}
