import { useInterval } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import { formatMoment, formatRelative } from '../i18n/format.ts';

export function useNowMs(everyMs: number): number {
  const [nowMs, setNowMs] = useState(Date.now);
  useInterval(() => setNowMs(Date.now()), everyMs, { autoInvoke: true });
  return nowMs;
}

export function Time({ value, format }: { value?: Date; format: (time: Date) => string }): ReactNode {
  if (!value) return '—';
  return (
    <time dateTime={value.toISOString()} title={formatMoment(value)} style={{ whiteSpace: 'nowrap' }}>
      {format(value)}
    </time>
  );
}

export function RelativeTime({ value }: { value?: Date }): ReactNode {
  const nowMs = useNowMs(30_000);
  return <Time value={value} format={(time) => formatRelative(time, nowMs)} />;
}
