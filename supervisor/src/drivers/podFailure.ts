import type { V1Pod } from '@kubernetes/client-node';
import { exitReason } from './exitReason.ts';

/** Below the default grace for a heartbeat, so that the cabinet shows the cause and not only the silence. */
const START_DEADLINE_MS = 60_000;
const IMAGE_FAULT = /^(ErrImage|ImagePullBackOff|InvalidImageName)/;

/** Why a pod has ended, or will not start. Undefined while it runs or may still start. */
export function podFailure({ metadata, status }: V1Pod, nowMs: number): string | undefined {
  const { terminated, waiting } = status?.containerStatuses?.[0]?.state ?? {};
  if (terminated?.reason === 'OOMKilled') return 'It ran out of memory. Raise NYX_WORKER_MEMORY_MIB';
  if (terminated) return exitReason(`It exited with code ${terminated.exitCode}`, terminated.message ?? '');
  if (status?.phase === 'Failed') return `Its pod failed: ${status.message ?? status.reason}`;
  if (IMAGE_FAULT.test(waiting?.reason ?? '')) return `Its image cannot be pulled: ${waiting?.message}`;

  const unscheduled = status?.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  const obstacle = unscheduled?.message ?? waiting?.message;
  const isOverdue = nowMs - (metadata?.creationTimestamp?.getTime() ?? nowMs) > START_DEADLINE_MS;
  return obstacle && isOverdue ? `Its pod does not start: ${obstacle}` : undefined;
}
