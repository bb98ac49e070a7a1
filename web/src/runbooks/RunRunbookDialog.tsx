import { NativeSelect, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { type Place, RequestDialog } from '../plans/RequestDialog.tsx';
import { Callout, ErrorCallout } from '../ui/Callout.tsx';
import type { DialogProps } from '../ui/dialogs.tsx';
import { runbooksQuery } from './runbooksQuery.ts';
import { words } from './words.ts';

interface Asked extends Place {
  name?: string;
  given?: Map<string, string>;
}

export function RunRunbookDialog({ name: first = '', given, ...dialog }: DialogProps & Asked): ReactNode {
  const { data: runbooks, error } = useQuery(runbooksQuery);
  const [name, setName] = useState(first);
  const [typed, setTyped] = useState(new Map(given));
  const runbook = runbooks?.find((one) => one.name.toLowerCase() === name.toLowerCase());
  const parameters = runbook?.parameters ?? [];
  const values = Object.fromEntries(parameters.map((one) => [one.name, typed.get(one.name) ?? one.defaultValue]));
  return (
    <RequestDialog
      {...dialog}
      title={words.runTitle}
      what={() => ({ runbook: { runbook: name, version: runbook?.version ?? 0, values } })}
    >
      <ErrorCallout error={error} />
      {runbooks?.length === 0 && <Callout>{words.none}</Callout>}
      <NativeSelect
        label={words.runbook}
        description={runbook?.description}
        data={['', ...(runbooks ?? []).map((one) => one.name)]}
        value={runbook?.name ?? ''}
        onChange={(event) => setName(event.currentTarget.value)}
        required
      />
      {parameters.map(({ name: key, description, choices }) => {
        const field = {
          label: key,
          description,
          value: values[key],
          onChange: (event: { currentTarget: { value: string } }) =>
            setTyped(new Map(typed).set(key, event.currentTarget.value)),
          required: true,
        };
        return choices.length > 0 ? (
          <NativeSelect key={key} {...field} data={[...new Set(['', ...choices])]} />
        ) : (
          <TextInput key={key} {...field} classNames={{ input: 'mono' }} autoCapitalize="none" spellCheck={false} />
        );
      })}
    </RequestDialog>
  );
}

/** What `/runbook [name] [@target] [parameter=value...]` asks for. Undefined for any other message. */
export function runbookAskedIn(message: string): Asked | undefined {
  const [command, ...rest] = message.match(/\w+="[^"]*"|\S+/g) ?? [];
  if (command?.toLowerCase() !== '/runbook') return undefined;
  const pairs = rest.map((word) => /^(\w+)=("?)(.*)\2$/s.exec(word)).filter((pair) => pair !== null);
  return {
    name: rest.find((word) => !/[@=]/.test(word)),
    given: new Map(pairs.map(([, key = '', , value = '']) => [key.toLowerCase(), value])),
    target: rest.find((word) => word.startsWith('@'))?.slice(1),
  };
}
