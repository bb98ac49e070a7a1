import type { HistoryEvent } from '@nythronix/proto/exec';

export function toneOfEvent({ kind, change }: HistoryEvent): 'accent' | 'bad' | 'neutral' {
  if (change) return 'accent';
  return /_(UNIT_FAILED|OOM_KILL|BOOT)$/.test(kind) ? 'bad' : 'neutral';
}
