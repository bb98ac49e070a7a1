import { TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api } from '../api/api.ts';
import { listAll } from '../api/queries.ts';
import { common, roleWords } from '../i18n/common.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { ConfirmButton } from '../ui/buttons.tsx';
import { DataTable } from '../ui/DataTable.tsx';
import type { DialogProps } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { Named } from '../ui/Named.tsx';
import { Section } from '../ui/Page.tsx';
import { ShownOnce } from '../ui/ShownOnce.tsx';
import { RelativeTime } from '../ui/Time.tsx';
import { type Rights, UNCHOSEN } from './CategoryChoice.tsx';
import { ApprovalCategories, RightsFields } from './Rights.tsx';
import { words } from './words.ts';

export function InviteDialog(dialog: DialogProps): ReactNode {
  const [email, setEmail] = useInputState('');
  const [rights, setRights] = useState<Rights>({ role: 'ROLE_OPERATOR', categories: UNCHOSEN });
  return (
    <FormDialog
      {...dialog}
      title={words.invite}
      submitLabel={words.invite}
      submit={(requestId) => api.operators.inviteOperator({ requestId, email, ...rights })}
      undo={({ invitation }) => api.operators.revokeInvitation({ invitationId: invitation?.id })}
      showResult={({ url, invitation }) => (
        <ShownOnce advice={words.inviteAdvice(invitation?.email ?? email)} secret={url} />
      )}
    >
      <TextInput label={common.email} inputMode="email" value={email} onChange={setEmail} required data-autofocus />
      <RightsFields value={rights} onChange={setRights} />
    </FormDialog>
  );
}

export function OpenInvitations(): ReactNode {
  const { data: invitations = [] } = useQuery({
    queryKey: ['invitations'],
    queryFn: () => listAll('invitations', (page) => api.operators.listInvitations(page)),
  });
  if (invitations.length === 0) return null;
  return (
    <Section title={words.invitations}>
      <DataTable
        label={words.invitations}
        items={invitations}
        columns={[
          [common.email, ({ email }) => <Named name={email} />],
          [words.role, ({ role }) => wordFor(roleWords, role)],
          [words.categories, (invitation) => <ApprovalCategories of={invitation} />],
          [common.expires, ({ expireTime }) => <RelativeTime value={expireTime} />],
        ]}
        actions={({ id, email }) => (
          <ConfirmButton
            label={common.revoke}
            title={email}
            consequence={words.revokeInvitation}
            action={() => api.operators.revokeInvitation({ invitationId: id })}
          />
        )}
      />
    </Section>
  );
}
