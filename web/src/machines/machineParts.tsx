import { Group, Menu, TextInput } from '@mantine/core';
import { formatLabels, parseSelector } from '@nythronix/kit/common/labels';
import type { Machine } from '@nythronix/proto/exec';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { everyMachineQuery } from '../api/queries.ts';
import { useLatest } from '../api/useLatest.ts';
import { common } from '../i18n/common.ts';
import { worded } from '../i18n/worded.ts';
import { useHasRole } from '../session/self.ts';
import { ActionsMenu } from '../ui/ActionsMenu.tsx';
import { type DialogProps, useDialogs } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { Muted } from '../ui/Named.tsx';
import { StatusDot } from '../ui/StatusDot.tsx';
import { Tag, Tags } from '../ui/Tag.tsx';
import { RelativeTime } from '../ui/Time.tsx';
import { useEdit } from '../ui/useEdit.ts';
import { words } from './words.ts';

export function MachineStatus({ of: { online, revoked, conflict, lastSeenTime } }: { of: Machine }): ReactNode {
  if (revoked) return <Tag tone="bad">{words.revoked}</Tag>;
  return (
    <Group gap={8}>
      <StatusDot tone={online ? 'good' : 'neutral'}>{online ? words.online : words.offline}</StatusDot>
      {conflict && <Tag tone="bad">{words.conflict}</Tag>}
      {!online && lastSeenTime && (
        <Muted>
          <RelativeTime value={lastSeenTime} />
        </Muted>
      )}
    </Group>
  );
}

export function Labels({ labels }: { labels: Record<string, string> }): ReactNode {
  const text = formatLabels(labels);
  return text ? <Tags names={text.split(',')} /> : '—';
}

export function RunAs({ of: { facts } }: { of: Machine }): ReactNode {
  if (!facts?.runAs) return '—';
  return (
    <Group gap={4}>
      <Tag tone={facts.runAs === 'root' ? 'warn' : 'neutral'}>{facts.runAs}</Tag>
      {facts.sudo && facts.runAs !== 'root' && <Tag tone="warn">sudo</Tag>}
      {facts.readsOnly && <Tag tone="good">{words.readsOnly}</Tag>}
    </Group>
  );
}

const CONFINEMENTS = {
  CONFINEMENT_FULL: { tone: 'good', label: 'confined', why: 'whyConfined' },
  CONFINEMENT_SECCOMP: { tone: 'neutral', label: 'seccompOnly', why: 'whySeccompOnly' },
  CONFINEMENT_NONE: { tone: 'warn', label: 'unconfined', why: 'whyUnconfined' },
  CONFINEMENT_UNSPECIFIED: { tone: 'warn', label: 'unconfined', why: 'whyOldAgent' },
} as const;

export function Reads({ of: { facts }, isExplained }: { of: Machine; isExplained?: boolean }): ReactNode {
  if (!facts?.agentVersion) return '—';
  const { tone, label, why } =
    CONFINEMENTS[facts.confinement === 'UNRECOGNIZED' ? 'CONFINEMENT_NONE' : facts.confinement];
  return (
    <Group gap={4}>
      <Tag tone={tone}>{words[label]}</Tag>
      {facts.inspects && <Tag tone="neutral">{words.inspects}</Tag>}
      {isExplained && (
        <Muted>{`${words[why]} ${worded(facts.confinementProblemPhrase, facts.confinementProblem)}`}</Muted>
      )}
    </Group>
  );
}

export function MachineActions({ machine }: { machine: Machine }): ReactNode {
  const dialogs = useDialogs();
  if (!useHasRole('ROLE_ADMIN') || machine.revoked) return null;
  const revoke = (): void =>
    dialogs.confirm({
      title: `${common.revoke} ${machine.name}`,
      consequence: words.revokeConsequence,
      label: common.revoke,
      action: () => api.enrolment.revokeMachine({ machineId: machine.id }),
    });
  return (
    <ActionsMenu of={machine.name}>
      <Menu.Item onClick={() => dialogs.open((props) => <MachineDialog {...props} machine={machine} />)}>
        {common.edit}
      </Menu.Item>
      <Menu.Item c="var(--bad)" onClick={revoke}>
        {common.revoke}
      </Menu.Item>
    </ActionsMenu>
  );
}

function MachineDialog({ machine, ...dialog }: DialogProps & { machine: Machine }): ReactNode {
  const editor = useEdit(useLatest(everyMachineQuery, machine), {
    name: { label: common.name },
    address: { label: words.address },
    labels: { label: words.labels, text: { format: formatLabels, parse: parseSelector } },
  });
  const save = (): Promise<void> =>
    editor.save((changes, edit) => api.machines.updateMachine({ machineId: machine.id, ...changes, edit }));
  return (
    <FormDialog {...dialog} title={machine.name} submitLabel={common.save} submit={save} edit={editor}>
      <TextInput required data-autofocus {...editor.input('name')} />
      <TextInput description={words.labelsHint} {...editor.input('labels')} />
      <TextInput description={words.addressHint} {...editor.input('address')} />
    </FormDialog>
  );
}
