'use client';

import { Group, Text, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { formatLabels } from '@nythronix/kit/common/labels';
import { UPGRADE_ALLOWED_CAPABILITY } from '@nythronix/kit/common/upgrades';
import type { Machine } from '@nythronix/proto/exec';
import { useQuery } from '@tanstack/react-query';
import { Search, Server } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { everyMachineQuery } from '../api/queries.ts';
import { common } from '../i18n/common.ts';
import { routes } from '../routes.ts';
import { useHasRole } from '../session/self.ts';
import { DialogButton } from '../ui/buttons.tsx';
import { DataTable } from '../ui/DataTable.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Named } from '../ui/Named.tsx';
import { Nothing } from '../ui/Nothing.tsx';
import { Page } from '../ui/Page.tsx';
import { ShowMore } from '../ui/ShowMore.tsx';
import { useRetired } from '../ui/useRetired.tsx';
import { EnrolmentDialog, OpenInstallLines } from './Enrolment.tsx';
import { MachineDetail } from './MachineDetail.tsx';
import { Labels, MachineActions, MachineStatus, Reads, RunAs } from './machineParts.tsx';
import { UpgradeDialog, upgradeWords } from './UpgradeDialog.tsx';
import { words } from './words.ts';

const ROWS_AT_ONCE = 100;

export function MachinesPage(): ReactNode {
  const machineId = useSearchParams().get('id');
  return machineId ? <MachineDetail key={machineId} machineId={machineId} /> : <Fleet />;
}

function Fleet(): ReactNode {
  const machines = useQuery(everyMachineQuery);
  const { items: data, checkbox } = useRetired(machines.data, ({ revoked }) => revoked, words.showRevoked);
  const isAdmin = useHasRole('ROLE_ADMIN');
  const addition = <DialogButton label={words.add} isPrimary dialog={(props) => <EnrolmentDialog {...props} />} />;
  const mayUpgrade =
    useHasRole('ROLE_OPERATOR') && data?.some(({ facts }) => facts?.capabilities.includes(UPGRADE_ALLOWED_CAPABILITY));
  const upgrade = <DialogButton label={upgradeWords.title} dialog={(props) => <UpgradeDialog {...props} />} />;
  return (
    <Page
      title={common.machines}
      actions={
        <>
          {mayUpgrade && upgrade}
          {isAdmin && addition}
        </>
      }
    >
      {checkbox}
      <Loaded
        query={{ ...machines, data }}
        empty={<Empty icon={Server} title={words.noMachines} hint={words.noMachinesHint} />}
      >
        {(all) => <MachineTable machines={all} />}
      </Loaded>
      {isAdmin && <OpenInstallLines />}
    </Page>
  );
}

function MachineTable({ machines }: { machines: Machine[] }): ReactNode {
  const [filter, setFilter] = useInputState('');
  const [shownCount, setShownCount] = useState(ROWS_AT_ONCE);
  const terms = filter.toLowerCase().split(/[\s,]+/);
  const matching = machines.filter(({ name, labels, facts }) => {
    const text = `${name} ${formatLabels(labels)} ${facts?.os}`.toLowerCase();
    return terms.every((term) => text.includes(term));
  });
  return (
    <>
      <Group justify="space-between">
        <TextInput
          type="search"
          aria-label={words.filter}
          placeholder={words.filter}
          leftSection={<Search size={14} />}
          flex={1}
          maw={320}
          value={filter}
          onChange={setFilter}
        />
        <Text size="sm" c="dimmed">
          {words.onlineOf(matching.filter(({ online }) => online).length, matching.length)}
        </Text>
      </Group>
      {matching.length === 0 ? (
        <Nothing>{words.noMatch}</Nothing>
      ) : (
        <DataTable
          label={common.machines}
          items={matching.slice(0, shownCount)}
          columns={[
            [
              common.machine,
              ({ id, name, facts }) => <Named name={name} href={routes.machine(id)} detail={facts?.os} />,
            ],
            [common.status, (machine) => <MachineStatus of={machine} />],
            [words.labels, ({ labels }) => <Labels labels={labels} />],
            [words.runAs, (machine) => <RunAs of={machine} />],
            [words.reads, (machine) => <Reads of={machine} />],
            [words.agent, ({ facts }) => facts?.agentVersion || '—'],
          ]}
          actions={(machine) => <MachineActions machine={machine} />}
        />
      )}
      <ShowMore
        of={{
          hasNextPage: matching.length > shownCount,
          fetchNextPage: () => setShownCount(shownCount + ROWS_AT_ONCE),
        }}
      />
    </>
  );
}
