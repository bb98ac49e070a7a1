import { Menu, TextInput, UnstyledButton } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Check, ChevronDown, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { signInOptionsQuery } from '../api/queries.ts';
import { useAction } from '../api/useAction.ts';
import { common } from '../i18n/common.ts';
import { useSelf } from '../session/self.ts';
import { enterNewSession } from '../session/sessionChange.ts';
import { type DialogProps, useDialogs } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import classes from './shell.module.css';
import { words } from './words.ts';

async function switchTo(organizationId: string | undefined): Promise<void> {
  await api.session.switchOrganization({ organizationId });
  await enterNewSession();
}

export function OrganizationMenu(): ReactNode {
  const { organization, organizations, singleSignOn } = useSelf();
  const mayCreate = useQuery(signInOptionsQuery).data?.signUp && !singleSignOn;
  const switching = useAction(switchTo);
  const dialogs = useDialogs();
  return (
    <Menu position="bottom-start" width={240}>
      <Menu.Target>
        <UnstyledButton className={classes.link} data-unread>
          <img src="/icon.svg" alt="" width={20} height={20} />
          <span className={classes.label}>{organization.name}</span>
          <ChevronDown size={14} />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>{words.organizations}</Menu.Label>
        {organizations.map(({ id, name }) => (
          <Menu.Item
            key={id}
            rightSection={id === organization.id && <Check size={14} />}
            onClick={() => id !== organization.id && switching.mutate(id)}
          >
            {name}
          </Menu.Item>
        ))}
        {mayCreate && (
          <Menu.Item
            leftSection={<Plus size={14} />}
            onClick={() => dialogs.open((props) => <NewOrganizationDialog {...props} />)}
          >
            {words.newOrganization}
          </Menu.Item>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}

function NewOrganizationDialog(dialog: DialogProps): ReactNode {
  const [name, setName] = useInputState('');

  async function create(requestId: string): Promise<void> {
    const { organization } = await api.session.createOrganization({ requestId, name });
    await switchTo(organization?.id);
  }

  return (
    <FormDialog {...dialog} title={words.newOrganization} submitLabel={common.create} submit={create}>
      <TextInput label={common.name} value={name} onChange={setName} required data-autofocus />
    </FormDialog>
  );
}
