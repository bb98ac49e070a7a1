import type { CopyIdentity } from './driver.ts';

const WORKER_LABEL = 'nythronix/worker';
const EPOCH_LABEL = 'nythronix/epoch';
const CONFIG_LABEL = 'nythronix/config';

/** Valid as a container's name and as a DNS label. */
export function nameOf({ workerId, epoch }: CopyIdentity): string {
  return `nyx-worker-${workerId}-${epoch}`;
}

export function labelsOf({ workerId, epoch, configHash }: CopyIdentity): Record<string, string> {
  return { [WORKER_LABEL]: workerId, [EPOCH_LABEL]: String(epoch), [CONFIG_LABEL]: configHash };
}

/** Undefined for a container or pod that no supervisor made. */
export function identityIn(labels: Record<string, string> = {}): CopyIdentity | undefined {
  const { [WORKER_LABEL]: workerId, [EPOCH_LABEL]: epoch, [CONFIG_LABEL]: configHash = '' } = labels;
  return workerId && epoch ? { workerId, epoch: Number(epoch), configHash } : undefined;
}
