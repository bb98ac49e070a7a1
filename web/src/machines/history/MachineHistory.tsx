import { Group, SegmentedControl } from '@mantine/core';
import type { Sample } from '@nythronix/kit/common/surveyLines';
import type { HistoryGap, Machine } from '@nythronix/proto/exec';
import { useQuery } from '@tanstack/react-query';
import { RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { v4 as uuid } from 'uuid';
import { api } from '../../api/api.ts';
import { language } from '../../i18n/language.ts';
import { worded } from '../../i18n/worded.ts';
import { useHasRole } from '../../session/self.ts';
import { Callout, ErrorCallout } from '../../ui/Callout.tsx';
import { IconButton } from '../../ui/IconButton.tsx';
import { Loaded } from '../../ui/Loaded.tsx';
import { Nothing } from '../../ui/Nothing.tsx';
import { Panel, Section } from '../../ui/Page.tsx';
import { EventList } from './EventList.tsx';
import { MetricsCharts } from './MetricsCharts.tsx';
import { words } from './words.ts';

const MAX_POINTS = 360;
const PERIODS = [1, 6, 24, 48, 7 * 24, 30 * 24].map((hours) => {
  const [amount, unit] = hours > 48 ? [hours / 24, 'day'] : [hours, 'hour'];
  return {
    value: String(hours),
    label: amount.toLocaleString(language, { style: 'unit', unit, unitDisplay: 'narrow' }),
  };
});
/** Each answer costs the machine some reads and the audit log some events, so only a person asks again. */
const ON_DEMAND = { staleTime: Infinity, gcTime: 0, refetchOnWindowFocus: false };

/** A machine's metrics and its history, for one period. */
export function MachineHistory({ machine }: { machine: Machine }): ReactNode {
  const [hours, setHours] = useState('24');
  const { id, online, facts } = machine;
  const canAnswer = online && facts?.capabilities.includes('history') === true;
  // Otherwise the history says why the machine was not asked.
  const hasMetrics = useHasRole('ROLE_OPERATOR') && canAnswer;
  const request = { machine: id, period: { durationSecs: Number(hours) * 3600 } };
  const history = useQuery({
    ...ON_DEMAND,
    queryKey: ['machineHistory', id, hours, canAnswer],
    queryFn: () => api.history.getHistory({ ...request, requestId: uuid() }),
  });
  const metrics = useQuery({
    ...ON_DEMAND,
    queryKey: ['machineMetrics', id, hours],
    queryFn: () => api.history.getMetrics({ ...request, maxPoints: MAX_POINTS, requestId: uuid() }),
    enabled: hasMetrics,
  });
  const refresh = (): void => void Promise.all([history.refetch(), hasMetrics && metrics.refetch()]);

  return (
    <>
      <Group justify="space-between" wrap="nowrap">
        <SegmentedControl size="xs" aria-label={words.period} data={PERIODS} value={hours} onChange={setHours} />
        <IconButton icon={RefreshCw} label={words.refresh} onClick={refresh} />
      </Group>
      {hasMetrics && (
        <Section title={words.metrics}>
          <Panel>
            <Loaded query={metrics}>
              {({ points, stepMinutes, sinceTime, untilTime }) => (
                <MetricsCharts
                  samples={points as Sample[]}
                  stepMinutes={stepMinutes}
                  since={sinceTime!}
                  until={untilTime!}
                  events={history.data?.events}
                />
              )}
            </Loaded>
          </Panel>
        </Section>
      )}
      <Section title={words.history} hint={words.historyHint}>
        <ErrorCallout error={(history.data && history.error) ?? (metrics.data && metrics.error)} />
        <Loaded query={history}>
          {({ events, gaps }) => (
            <>
              <Gaps gaps={gaps} />
              {events.length > 0 ? <EventList events={events} /> : <Nothing>{words.noEvents}</Nothing>}
            </>
          )}
        </Loaded>
      </Section>
    </>
  );
}

function Gaps({ gaps }: { gaps: HistoryGap[] }): ReactNode {
  if (gaps.length === 0) return null;
  return (
    <Callout>
      <b>{words.notSeen}</b>
      {gaps.map(({ phrase, message }, index) => (
        <div key={index}>{worded(phrase, message)}</div>
      ))}
    </Callout>
  );
}
