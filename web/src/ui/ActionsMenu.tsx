import { ActionIcon, Menu } from '@mantine/core';
import { Ellipsis } from 'lucide-react';
import type { ReactNode } from 'react';
import { common } from '../i18n/common.ts';
import { useDialogs } from './dialogs.tsx';

interface ActionsMenuProps {
  of: string;
  /** One of its actions is under way. */
  isBusy?: boolean;
  children: ReactNode;
}

export function ActionsMenu({ of: name, isBusy, children }: ActionsMenuProps): ReactNode {
  return (
    <Menu returnFocus={false}>
      <Menu.Target>
        <ActionIcon aria-label={common.actionsFor(name)} c="dimmed" loading={isBusy}>
          <Ellipsis size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>{children}</Menu.Dropdown>
    </Menu>
  );
}

interface DeleteItemProps {
  name: string;
  consequence: string;
  action: () => Promise<unknown>;
}

export function DeleteItem({ name, ...deletion }: DeleteItemProps): ReactNode {
  const dialogs = useDialogs();
  const ask = (): void => dialogs.confirm({ title: `${common.delete} ${name}`, label: common.delete, ...deletion });
  return (
    <Menu.Item c="var(--bad)" onClick={ask}>
      {common.delete}
    </Menu.Item>
  );
}
