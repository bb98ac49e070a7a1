'use client';

import { useQuery } from '@tanstack/react-query';
import { Bot } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { everyWorkerQuery } from '../api/queries.ts';
import { common } from '../i18n/common.ts';
import { routes } from '../routes.ts';
import { useHasRole } from '../session/self.ts';
import { Avatar } from '../ui/Avatar.tsx';
import { DialogButton } from '../ui/buttons.tsx';
import { Callout } from '../ui/Callout.tsx';
import { DataTable } from '../ui/DataTable.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Named } from '../ui/Named.tsx';
import { Page } from '../ui/Page.tsx';
import { useRetired } from '../ui/useRetired.tsx';
import { WorkerDetail } from './WorkerDetail.tsx';
import { WorkerDialog } from './WorkerDialog.tsx';
import { DesiredState, ObservedState, Skills, WorkerActions } from './workerParts.tsx';
import { words } from './words.ts';

const SUPERVISOR_SILENCE_MS = 60_000;

export function WorkersPage(): ReactNode {
  const workerId = useSearchParams().get('id');
  return workerId ? <WorkerDetail key={workerId} workerId={workerId} /> : <WorkerList />;
}

function WorkerList(): ReactNode {
  const workers = useQuery(everyWorkerQuery);
  const { items: data, checkbox } = useRetired(workers.data, ({ archived }) => archived, words.showArchived);
  const creation = useHasRole('ROLE_OPERATOR') && (
    <DialogButton label={common.create} isPrimary dialog={(props) => <WorkerDialog {...props} />} />
  );
  return (
    <Page title={common.workers} actions={creation}>
      <SupervisorWarning />
      {checkbox}
      <Loaded
        query={{ ...workers, data }}
        empty={<Empty icon={Bot} title={words.noWorkers} hint={words.noWorkersHint} />}
      >
        {(items) => (
          <DataTable
            label={common.workers}
            items={items}
            columns={[
              [
                words.name,
                ({ id, name, settings }) => (
                  <Named
                    name={name}
                    href={routes.worker(id)}
                    icon={<Avatar name={name} kind="ACTOR_KIND_WORKER" size={28} />}
                    detail={settings?.zone.split('\n')[0]?.slice(0, 100)}
                  />
                ),
              ],
              [words.skills, (worker) => <Skills of={worker} />],
              [words.model, ({ model }) => model || '—'],
              [words.desired, (worker) => <DesiredState of={worker} />],
              [words.observed, (worker) => <ObservedState of={worker} />],
            ]}
            actions={(worker) => <WorkerActions worker={worker} />}
          />
        )}
      </Loaded>
    </Page>
  );
}

function SupervisorWarning(): ReactNode {
  const { data: msLeft } = useQuery({
    queryKey: ['workers', 'supervisor'],
    queryFn: async () => {
      const { lastPollTime } = await api.workers.getSupervisorStatus({});
      return Math.max(0, (lastPollTime?.getTime() ?? 0) + SUPERVISOR_SILENCE_MS - Date.now());
    },
    // Silence sends no notice, so look again when its time would be up.
    refetchInterval: ({ state }) => state.data || SUPERVISOR_SILENCE_MS / 10,
  });
  return msLeft === 0 && <Callout tone="warn">{words.supervisorSilent}</Callout>;
}
