import { Button, Menu } from '@mantine/core';
import type { ObservedState as Observed, Worker } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { presetsQuery } from '../api/queries.ts';
import { useAction } from '../api/useAction.ts';
import { common } from '../i18n/common.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { worded } from '../i18n/worded.ts';
import { useHasRole } from '../session/self.ts';
import { ActionsMenu } from '../ui/ActionsMenu.tsx';
import { DialogButton } from '../ui/buttons.tsx';
import { useDialogs } from '../ui/dialogs.tsx';
import { Muted } from '../ui/Named.tsx';
import { StatusDot } from '../ui/StatusDot.tsx';
import { Tag, type Tone } from '../ui/Tag.tsx';
import { useSteadyPress } from '../ui/useSteadyPress.ts';
import { WorkerDialog } from './WorkerDialog.tsx';
import { stateWords, words } from './words.ts';

const TONES: Partial<Record<Observed, Tone>> = {
  OBSERVED_STATE_STARTING: 'accent',
  OBSERVED_STATE_RUNNING: 'good',
  OBSERVED_STATE_FAILING: 'bad',
};

export function Skills({ of: worker }: { of: Worker }): ReactNode {
  return useQuery(presetsQuery).data?.find(({ id }) => id === worker.settings?.presetId)?.name ?? words.noSkills;
}

export function DesiredState({ of: worker }: { of: Worker }): ReactNode {
  return worker.archived ? <Tag>{words.archived}</Tag> : wordFor(stateWords, worker.desiredState);
}

/** With the reason, whenever it is not what was asked for. */
export function ObservedState({ of: worker }: { of: Worker }): ReactNode {
  const { desiredState, observedState, observedReason, problem } = worker;
  const isAtRest = observedState === 'OBSERVED_STATE_STOPPED' || observedState === 'OBSERVED_STATE_UNSPECIFIED';
  const awaitsSupervisor = isAtRest === (desiredState === 'DESIRED_STATE_RUNNING');
  const reason =
    worded(worker.observedReasonPhrase, observedReason) ||
    (awaitsSupervisor && words.awaitsSupervisor) ||
    (!isAtRest && worded(worker.problemPhrase, problem));
  return (
    <div>
      <StatusDot tone={TONES[observedState] ?? 'neutral'}>{wordFor(stateWords, observedState)}</StatusDot>
      {reason && <Muted>{reason}</Muted>}
    </div>
  );
}

export function WorkerActions({ worker }: { worker: Worker }): ReactNode {
  const shouldRun = worker.desiredState === 'DESIRED_STATE_RUNNING';
  const desiredState = shouldRun ? 'DESIRED_STATE_STOPPED' : 'DESIRED_STATE_RUNNING';
  const change = useAction(() => api.workers.setDesiredState({ worker: worker.id, desiredState }));
  const press = useSteadyPress(shouldRun);
  const restoring = useAction(() => api.workers.updateWorker({ worker: worker.id, archived: false }));
  const dialogs = useDialogs();
  const archive = (): void =>
    dialogs.confirm({
      title: worker.name,
      consequence: words.archiveConsequence,
      label: words.archive,
      action: () => api.workers.updateWorker({ worker: worker.id, archived: true }),
    });
  if (!useHasRole('ROLE_OPERATOR')) return null;
  if (worker.archived) {
    return (
      <ActionsMenu of={worker.name} isBusy={restoring.isPending}>
        <Menu.Item onClick={() => restoring.mutate()}>{words.restore}</Menu.Item>
      </ActionsMenu>
    );
  }
  return (
    <>
      <DialogButton label={common.edit} dialog={(props) => <WorkerDialog {...props} worker={worker} />} />
      <Button size="xs" variant="default" miw={64} loading={change.isPending} {...press(() => change.mutate())}>
        {shouldRun ? words.stop : words.start}
      </Button>
      <ActionsMenu of={worker.name}>
        <Menu.Item c="var(--bad)" onClick={archive}>
          {words.archive}
        </Menu.Item>
      </ActionsMenu>
    </>
  );
}
