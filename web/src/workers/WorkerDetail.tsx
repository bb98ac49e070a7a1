import { Group } from '@mantine/core';
import type { Worker } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { channelsQuery } from '../api/queries.ts';
import { ChannelLink } from '../chat/ChannelLink.tsx';
import { common } from '../i18n/common.ts';
import { formatCount } from '../i18n/format.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { Fact, Facts } from '../ui/Facts.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Page, Panel } from '../ui/Page.tsx';
import { RelativeTime } from '../ui/Time.tsx';
import { Notes, Summaries } from './Memory.tsx';
import { TokenChart } from './TokenChart.tsx';
import { DesiredState, ObservedState, Skills, WorkerActions } from './workerParts.tsx';
import { memoryScopeWords, words } from './words.ts';

export function WorkerDetail({ workerId }: { workerId: string }): ReactNode {
  const query = useQuery({
    queryKey: ['workers', workerId],
    queryFn: async () => (await api.workers.getWorker({ worker: workerId })).worker,
  });
  return (
    <Page
      title={query.data?.name ?? words.worker}
      parent={{ href: '/workers/', label: common.workers }}
      actions={query.data && <WorkerActions worker={query.data} />}
      maxWidth={880}
    >
      <Loaded query={query}>
        {(worker) => (
          <>
            <Panel>
              <WorkerFacts worker={worker} />
            </Panel>
            <TokenChart workerId={worker.id} />
            <Summaries workerId={worker.id} />
            <Notes workerId={worker.id} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function WorkerFacts({ worker }: { worker: Worker }): ReactNode {
  const { zone, machineSelector, dailyTokenCap } = worker.settings ?? {};
  const channels = useQuery(channelsQuery).data ?? [];
  const joined = channels.filter(({ workers }) => workers.some(({ workerId }) => workerId === worker.id));
  return (
    <Facts>
      <Fact label={words.desired}>
        <DesiredState of={worker} />
      </Fact>
      <Fact label={words.observed}>
        <ObservedState of={worker} />
      </Fact>
      <Fact label={words.heartbeat}>
        {worker.online ? words.beating : worker.heartbeatTime && <RelativeTime value={worker.heartbeatTime} />}
      </Fact>
      <Fact label={words.model}>{worker.model || words.noModel}</Fact>
      <Fact label={words.skills}>
        <Skills of={worker} />
      </Fact>
      <Fact label={words.zone}>{zone}</Fact>
      <Fact label={words.memoryScope}>{wordFor(memoryScopeWords, worker.memoryScope)}</Fact>
      <Fact label={words.selector}>{machineSelector || common.all}</Fact>
      <Fact label={words.dailyCap}>{dailyTokenCap && formatCount(dailyTokenCap)}</Fact>
      <Fact label={words.channels}>
        <Group gap="0 12px">
          {joined.length === 0 ? common.none : joined.map(({ id }) => <ChannelLink key={id} channelId={id} />)}
        </Group>
      </Fact>
    </Facts>
  );
}
