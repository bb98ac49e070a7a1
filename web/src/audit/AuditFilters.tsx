import { Autocomplete, NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useSearchParams } from 'next/navigation';
import type { ChangeEvent, ReactNode } from 'react';
import { everyMachineQuery, operatorsQuery, everyWorkerQuery } from '../api/queries.ts';
import { ChannelSelect } from '../chat/ChannelSelect.tsx';
import { common } from '../i18n/common.ts';
import { routes } from '../routes.ts';
import { words } from './words.ts';

const USUAL_ACTIONS = [
  'agent.cmd_exec',
  'agent.cmd_finished',
  'agent.cmd_refused',
  'agent.cmd_not_started',
  'chat.approval.decided',
  'chat.approval.requested',
  'chat.approval.refused',
];

function choicesOf(named: { id: string; name: string }[]): { value: string; label: string }[] {
  return [{ value: '', label: common.all }, ...named.map(({ id, name }) => ({ value: id, label: name }))];
}

function setFilter(name: string, value: string): void {
  const filter = new URLSearchParams(location.search);
  if (value) filter.set(name, value);
  else filter.delete(name);
  history.replaceState(null, '', routes.auditEvents(Object.fromEntries(filter)));
}

export function AuditFilters({ seenActions }: { seenActions: string[] }): ReactNode {
  const parameters = useSearchParams();
  const operators = useQuery(operatorsQuery).data?.map(({ id, email }) => ({ id, name: email })) ?? [];
  const workers = useQuery(everyWorkerQuery).data ?? [];
  const machines = useQuery(everyMachineQuery).data ?? [];

  const given = (name: string): string => parameters.get(name) ?? '';
  const setter = (name: string) => (event: ChangeEvent<HTMLInputElement | HTMLSelectElement>) =>
    setFilter(name, event.currentTarget.value);
  return (
    <SimpleGrid cols={{ base: 2, sm: 3, lg: 6 }} spacing="xs">
      <Autocomplete
        label={words.action}
        placeholder={common.all}
        data={[...new Set([...USUAL_ACTIONS, ...seenActions])]}
        comboboxProps={{ width: 280, position: 'bottom-start' }}
        defaultValue={given('action')}
        onChange={(action) => setFilter('action', action)}
      />
      <NativeSelect
        label={words.actor}
        data={choicesOf([...operators, ...workers])}
        value={given('actorId')}
        onChange={setter('actorId')}
      />
      <ChannelSelect includeArchived noneLabel={common.all} value={given('channelId')} onChange={setter('channelId')} />
      <NativeSelect
        label={common.machine}
        data={choicesOf(machines)}
        value={given('machineId')}
        onChange={setter('machineId')}
      />
      <TextInput
        type="date"
        label={words.since}
        max="9999-12-31"
        defaultValue={given('since')}
        onChange={setter('since')}
      />
      <TextInput
        type="date"
        label={words.until}
        max="9999-12-31"
        defaultValue={given('until')}
        onChange={setter('until')}
      />
    </SimpleGrid>
  );
}
