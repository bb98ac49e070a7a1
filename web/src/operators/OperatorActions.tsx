import { Menu, Text } from '@mantine/core';
import { hasRole } from '@nythronix/kit/common/roles';
import type { Operator } from '@nythronix/proto/identity';
import { type ReactNode, useState } from 'react';
import { api } from '../api/api.ts';
import { useAction } from '../api/useAction.ts';
import { common } from '../i18n/common.ts';
import { nameOf, useSelf } from '../session/self.ts';
import { ActionsMenu } from '../ui/ActionsMenu.tsx';
import { type DialogProps, useDialogs } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { ShownOnce } from '../ui/ShownOnce.tsx';
import { type Rights, RightsFields } from './Rights.tsx';
import { words } from './words.ts';

type OperatorDialogProps = DialogProps & { operator: Operator };

export function OperatorActions({ operator }: { operator: Operator }): ReactNode {
  const self = useSelf().operator;
  const dialogs = useDialogs();
  const reactivation = useAction(() => api.operators.updateOperator({ operator: operator.id, active: true }));
  const deactivate = (): void =>
    dialogs.confirm({
      title: `${words.deactivate} ${nameOf(operator)}`,
      consequence: words.deactivateConsequence,
      label: words.deactivate,
      action: () => api.operators.updateOperator({ operator: operator.id, active: false }),
    });

  if (!hasRole(self, operator.role)) return null;
  if (!operator.active) {
    return (
      <ActionsMenu of={nameOf(operator)}>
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
  const [rights, setRights] = useState<Rights>(operator);
  const { role, categories } = rights;
  const save = (): Promise<unknown> =>
    api.operators.updateOperator({ operator: operator.id, role, categories: { categories } });
  return (
    <FormDialog {...dialog} title={nameOf(operator)} submitLabel={common.save} submit={save}>
      <RightsFields value={rights} onChange={setRights} />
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
