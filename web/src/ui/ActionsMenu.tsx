import { ActionIcon, Menu } from '@mantine/core';
import { Ellipsis } from 'lucide-react';
import type { ReactNode } from 'react';
import { common } from '../i18n/common.ts';

export function ActionsMenu({ of: name, children }: { of: string; children: ReactNode }): ReactNode {
  return (
    <Menu returnFocus={false}>
      <Menu.Target>
        <ActionIcon aria-label={common.actionsFor(name)} c="dimmed">
          <Ellipsis size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>{children}</Menu.Dropdown>
    </Menu>
  );
}
