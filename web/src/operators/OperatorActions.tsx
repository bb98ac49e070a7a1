import { Menu, Text } from '@mantine/core';
import { hasRole } from '@nythronix/kit/common/roles';
import type { Operator } from '@nythronix/proto/identity';
import type { ReactNode } from 'react';
import { useQuery } from '@tanstack/react-query';
import { api } from '../api/api.ts';
import { operatorsQuery, schedulesQuery } from '../api/queries.ts';
import { useAction } from '../api/useAction.ts';
import { useLatest } from '../api/useLatest.ts';
import { common, roleWords } from '../i18n/common.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { nameOf, useSelf } from '../session/self.ts';
import { ActionsMenu } from '../ui/ActionsMenu.tsx';
import { Callout, ErrorCallout } from '../ui/Callout.tsx';
import { type DialogProps, useDialogs } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { ShownOnce } from '../ui/ShownOnce.tsx';
import { useEdit } from '../ui/useEdit.ts';
import { RightsFields } from './Rights.tsx';
import { words } from './words.ts';

type OperatorDialogProps = DialogProps & { operator: Operator };

export function OperatorActions({ operator }: { operator: Operator }): ReactNode {
  const self = useSelf().operator;
  const dialogs = useDialogs();
  const reactivation = useAction(() => api.operators.updateOperator({ operator: operator.id, active: true }));
  const deactivate = (): void => dialogs.open((props) => <DeactivationDialog {...props} operator={operator} />);

  if (!hasRole(self, operator.role)) return null;
  if (!operator.active) {
    return (
      <ActionsMenu of={nameOf(operator)} isBusy={reactivation.isPending}>
        <Menu.Item onClick={() => reactivation.mutate()}>{words.reactivate}</Menu.Item>
      </ActionsMenu>
    );
  }
  return (
    <ActionsMenu of={nameOf(operator)}>
      <Menu.Item onClick={() => dialogs.open((props) => <RightsDialog {...props} operator={operator} />)}>
        {common.edit}
      </Menu.Item>
      {operator.id !== self.id && (
        <Menu.Item onClick={() => dialogs.open((props) => <ResetDialog {...props} operator={operator} />)}>
          {words.resetPassword}
        </Menu.Item>
      )}
      <Menu.Item c="var(--bad)" onClick={deactivate}>
        {words.deactivate}
      </Menu.Item>
    </ActionsMenu>
  );
}

function RightsDialog({ operator, ...dialog }: OperatorDialogProps): ReactNode {
  const editor = useEdit(useLatest(operatorsQuery, operator), {
    role: { label: words.role, show: (role) => wordFor(roleWords, role) ?? role },
    categories: { label: words.categories, show: (categories) => categories.join(', ') || words.anything },
  });
  const save = (): Promise<void> =>
    editor.save(({ role, categories }, edit) =>
      api.operators.updateOperator({ operator: operator.id, role, categories: categories && { categories }, edit }),
    );
  return (
    <FormDialog {...dialog} title={nameOf(operator)} submitLabel={common.save} submit={save} edit={editor}>
      <RightsFields
        value={editor.values()}
        onChange={({ role, categories }) => {
          editor.input('role').onChange(role);
          editor.input<string[]>('categories').onChange(categories);
        }}
      />
    </FormDialog>
  );
}

function DeactivationDialog({ operator, ...dialog }: OperatorDialogProps): ReactNode {
  const { data: schedules = [], error } = useQuery(schedulesQuery);
  const theirs = schedules.filter(({ author }) => (author?.operatorId || author?.id) === operator.id);
  return (
    <FormDialog
      {...dialog}
      title={`${words.deactivate} ${nameOf(operator)}`}
      submitLabel={words.deactivate}
      submit={() => api.operators.updateOperator({ operator: operator.id, active: false })}
      isDangerous
    >
      <Text size="sm">{words.deactivateConsequence}</Text>
      {theirs.length > 0 && (
        <Callout tone="warn">{words.schedulesStay(theirs.map(({ name }) => name).join(', '))}</Callout>
      )}
      <ErrorCallout error={error} />
    </FormDialog>
  );
}

function ResetDialog({ operator: { id, email }, ...dialog }: OperatorDialogProps): ReactNode {
  return (
    <FormDialog
      {...dialog}
      title={words.resetPassword}
      submitLabel={words.resetPassword}
      submit={() => api.operators.resetPassword({ operator: id })}
      showResult={({ url }) => <ShownOnce advice={words.inviteAdvice(email)} secret={url} />}
    >
      <Text size="sm">{words.resetHint(email)}</Text>
    </FormDialog>
  );
}
