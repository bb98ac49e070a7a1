import { Autocomplete, Checkbox, type NativeSelectProps, NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useSearchParams } from 'next/navigation';
import { type ChangeEvent, type ReactNode, useEffect, useState } from 'react';
import { api } from '../api/api.ts';
import { everyMachineQuery, everyWorkerQuery, listAll, operatorsQuery } from '../api/queries.ts';
import { ChannelSelect } from '../chat/ChannelSelect.tsx';
import { common } from '../i18n/common.ts';
import { routes } from '../routes.ts';
import { actorKinds, words } from './words.ts';

const USUAL_ACTIONS = [
  'agent.',
  'agent.cmd_exec',
  'agent.cmd_finished',
  'agent.cmd_refused',
  'agent.cmd_not_started',
  'chat.approval.decided',
  'chat.approval.requested',
  'chat.approval.refused',
  'identity.',
];

function choicesOf(named: { id: string; name: string }[]): { value: string; label: string }[] {
  return [{ value: '', label: common.all }, ...named.map(({ id, name }) => ({ value: id, label: name }))];
}

/** Everyone in the log, by kind, and the people and workers who have yet to act. */
function useActorChoices(chosenId: string): NativeSelectProps['data'] {
  const operators = useQuery(operatorsQuery).data ?? [];
  const workers = useQuery(everyWorkerQuery).data ?? [];
  const logged =
    useQuery({
      queryKey: ['audit', 'actors'],
      queryFn: () => listAll('actors', (page) => api.audit.listActors(page)),
    }).data ?? [];
  const emails = new Map(operators.map(({ id, email }) => [id, email]));
  const actors = new Map<string, { kind: string; label: string }>();
  for (const { id, kind, name, operatorId } of logged) {
    actors.set(id, { kind, label: emails.has(operatorId) ? `${name} · ${emails.get(operatorId)}` : name });
  }
  for (const { id, email } of operators) actors.set(id, { kind: 'ACTOR_KIND_OPERATOR', label: email });
  for (const { id, name } of workers) actors.set(id, { kind: 'ACTOR_KIND_WORKER', label: name });
  const groups = Object.entries(actorKinds).map(([kind, group]) => ({
    group,
    items: [...actors].filter(([, actor]) => actor.kind === kind).map(([value, { label }]) => ({ value, label })),
  }));
  const unlisted = chosenId && !actors.has(chosenId) ? [{ id: chosenId, name: chosenId }] : [];
  return [...choicesOf(unlisted), ...groups.filter(({ items }) => items.length > 0)];
}

export function AuditFilters({ seenActions }: { seenActions: string[] }): ReactNode {
  const query = useSearchParams().toString();
  // The address changes a moment after a key is pressed, too late for a field's caret, so the fields have a copy.
  const [typed, setTyped] = useState(query);
  useEffect(() => setTyped(location.search), [query]);
  const given = (name: string): string => new URLSearchParams(typed).get(name) ?? '';
  const actors = useActorChoices(given('actorId'));
  const machines = useQuery(everyMachineQuery).data ?? [];

  function setFilter(name: string, value: string): void {
    const filter = new URLSearchParams(location.search);
    if (value) filter.set(name, value);
    else filter.delete(name);
    history.replaceState(null, '', routes.auditEvents(Object.fromEntries(filter)));
    setTyped(location.search);
  }
  const setter = (name: string) => (event: ChangeEvent<HTMLInputElement | HTMLSelectElement>) =>
    setFilter(name, event.currentTarget.value);
  return (
    <SimpleGrid cols={{ base: 2, sm: 3, lg: 6 }} spacing="xs">
      <Autocomplete
        label={words.action}
        placeholder={common.all}
        title={words.actionHint}
        data={[...new Set([...USUAL_ACTIONS, ...seenActions])]}
        comboboxProps={{ width: 280, position: 'bottom-start' }}
        value={given('action')}
        onChange={(action) => setFilter('action', action)}
      />
      <NativeSelect label={words.actor} data={actors} value={given('actorId')} onChange={setter('actorId')} />
      <ChannelSelect includeArchived noneLabel={common.all} value={given('channelId')} onChange={setter('channelId')} />
      <NativeSelect
        label={common.machine}
        data={choicesOf(machines)}
        value={given('machineId')}
        onChange={setter('machineId')}
      />
      <TextInput type="date" label={words.since} max="9999-12-31" value={given('since')} onChange={setter('since')} />
      <TextInput type="date" label={words.until} max="9999-12-31" value={given('until')} onChange={setter('until')} />
      <Checkbox
        label={words.changesOnly}
        checked={given('changes') !== ''}
        onChange={(event) => setFilter('changes', event.currentTarget.checked ? '1' : '')}
      />
    </SimpleGrid>
  );
}
