'use client';

import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { operatorsQuery } from '../api/queries.ts';
import { common, roleWords } from '../i18n/common.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { nameOf, useHasRole, useSelf } from '../session/self.ts';
import { Avatar } from '../ui/Avatar.tsx';
import { DialogButton } from '../ui/buttons.tsx';
import { DataTable } from '../ui/DataTable.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Named } from '../ui/Named.tsx';
import { Page } from '../ui/Page.tsx';
import { Tag } from '../ui/Tag.tsx';
import { InviteDialog, OpenInvitations } from './Invitations.tsx';
import { OperatorActions } from './OperatorActions.tsx';
import { ApprovalCategories } from './Rights.tsx';
import { words } from './words.ts';

export function OperatorsPage(): ReactNode {
  const operators = useQuery(operatorsQuery);
  const ownId = useSelf().operator.id;
  const isAdmin = useHasRole('ROLE_ADMIN');
  const invitation = <DialogButton label={words.invite} isPrimary dialog={(props) => <InviteDialog {...props} />} />;
  return (
    <Page title={common.operators} actions={isAdmin && invitation}>
      <Loaded query={operators}>
        {(items) => (
          <DataTable
            label={common.operators}
            items={items}
            columns={[
              [
                words.operator,
                (operator) => (
                  <Named
                    name={operator.id === ownId ? `${nameOf(operator)} (${words.you})` : nameOf(operator)}
                    icon={<Avatar name={nameOf(operator)} size={28} />}
                    detail={nameOf(operator) !== operator.email && operator.email}
                  />
                ),
              ],
              [words.role, ({ role, active }) => (active ? wordFor(roleWords, role) : <Tag>{words.deactivated}</Tag>)],
              [
                words.categories,
                (operator) => (operator.active ? <ApprovalCategories of={operator} /> : words.nothing),
              ],
            ]}
            actions={isAdmin ? (operator) => <OperatorActions operator={operator} /> : undefined}
          />
        )}
      </Loaded>
      {isAdmin && <OpenInvitations />}
    </Page>
  );
}
