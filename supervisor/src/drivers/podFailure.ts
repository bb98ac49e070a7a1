import type { V1Pod } from '@kubernetes/client-node';
import { type Phrase, phrase } from '@nythronix/kit/common/phrase';
import { exitedWith, exitReason } from './exitReason.ts';

/** Below the default grace for a heartbeat, so that the cabinet shows the cause and not only the silence. */
const START_DEADLINE_MS = 60_000;
const IMAGE_FAULT = /^(ErrImage|ImagePullBackOff|InvalidImageName)/;

/** Why a pod has ended, or will not start. Undefined while it runs or may still start. */
export function podFailure({ metadata, status }: V1Pod, nowMs: number): Phrase | undefined {
  const { terminated, waiting } = status?.containerStatuses?.[0]?.state ?? {};
  if (terminated?.reason === 'OOMKilled') return phrase('copy.out_of_memory');
  if (terminated) return exitReason(exitedWith(terminated.exitCode), terminated.message ?? '');
  if (status?.phase === 'Failed') return phrase('copy.pod_failed', { cause: status.message ?? status.reason ?? '' });
  if (IMAGE_FAULT.test(waiting?.reason ?? '')) return phrase('copy.no_image', { cause: waiting?.message ?? '' });

  const unscheduled = status?.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  const obstacle = unscheduled?.message ?? waiting?.message;
  const isOverdue = nowMs - (metadata?.creationTimestamp?.getTime() ?? nowMs) > START_DEADLINE_MS;
  return obstacle && isOverdue ? phrase('copy.pod_stuck', { cause: obstacle }) : undefined;
}
