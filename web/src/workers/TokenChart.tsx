import { Tooltip } from '@mantine/core';
import { type DailyTokenUse, TokenUse } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { formatCount, formatUtcDay } from '../i18n/format.ts';
import { Loaded } from '../ui/Loaded.tsx';
import { Panel, Section } from '../ui/Page.tsx';
import classes from './workers.module.css';
import { words } from './words.ts';

/** From the bottom of a bar to its top. */
const PARTS = [
  { name: 'cached', count: (use: TokenUse) => use.cachedTokens },
  { name: 'prompt', count: (use: TokenUse) => use.promptTokens - use.cachedTokens },
  { name: 'completion', count: (use: TokenUse) => use.completionTokens },
] as const;

function totalOf({ tokenUse }: DailyTokenUse): number {
  return (tokenUse?.promptTokens ?? 0) + (tokenUse?.completionTokens ?? 0);
}

export function TokenChart({ workerId }: { workerId: string }): ReactNode {
  const query = useQuery({
    queryKey: ['tokenUse', workerId],
    queryFn: async () => (await api.workers.getTokenUse({ worker: workerId, days: 30 })).days,
  });
  const total = query.data?.reduce((sum, day) => sum + totalOf(day), 0);
  return (
    <Section title={words.tokenUse} hint={total === undefined ? '' : words.tokenUseHint(formatCount(total))}>
      <Panel>
        <Loaded query={query}>{(days) => <Bars days={days} />}</Loaded>
      </Panel>
    </Section>
  );
}

function Bars({ days }: { days: DailyTokenUse[] }): ReactNode {
  const peak = Math.max(...days.map(totalOf));
  return (
    <>
      <div className={classes.scale}>
        <span>{formatCount(peak)}</span>
        {PARTS.map(({ name }) => (
          <span key={name} className={classes.key} data-part={name}>
            {words[name]}
          </span>
        ))}
      </div>
      <div className={classes.bars}>
        {days.map(({ day, tokenUse = TokenUse.create() }) => {
          const counts = PARTS.map(({ name, count }) => `${words[name]}: ${formatCount(count(tokenUse))}`);
          const label = [formatUtcDay(day), ...counts].join(' · ');
          return (
            <Tooltip key={day} label={label} openDelay={0} events={{ hover: true, focus: false, touch: true }}>
              <div role="img" aria-label={label}>
                {PARTS.map(({ name, count }) => (
                  <div key={name} data-part={name} style={{ height: `${(100 * count(tokenUse)) / (peak || 1)}%` }} />
                ))}
              </div>
            </Tooltip>
          );
        })}
      </div>
      <div className={classes.scale}>
        {[days[0], days.at(-1)].map((end, index) => end && <span key={index}>{formatUtcDay(end.day)}</span>)}
      </div>
    </>
  );
}
