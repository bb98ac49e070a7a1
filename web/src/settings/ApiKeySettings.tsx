import { TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { listAll, operatorsQuery } from '../api/queries.ts';
import { common } from '../i18n/common.ts';
import { ConfirmButton, DialogButton } from '../ui/buttons.tsx';
import { Checkboxes } from '../ui/Checkboxes.tsx';
import { DataTable } from '../ui/DataTable.tsx';
import type { DialogProps } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Named } from '../ui/Named.tsx';
import { Nothing } from '../ui/Nothing.tsx';
import { NumberField } from '../ui/NumberField.tsx';
import { Section } from '../ui/Page.tsx';
import { ShownOnce } from '../ui/ShownOnce.tsx';
import { Tags } from '../ui/Tag.tsx';
import { AS_NUMBER } from '../ui/textForms.ts';
import { RelativeTime } from '../ui/Time.tsx';
import { scopeWords, words } from './words.ts';

export function ApiKeySettings(): ReactNode {
  const keys = useQuery({
    queryKey: ['apiKeys'],
    queryFn: () => listAll('apiKeys', (page) => api.apiKeys.listApiKeys(page)),
  });
  const operators = useQuery(operatorsQuery).data;
  const creation = <DialogButton label={common.create} isPrimary dialog={(props) => <KeyDialog {...props} />} />;
  return (
    <Section title={words.apiKeys} hint={words.apiKeysHint} action={creation}>
      <Loaded query={keys} empty={<Nothing>{words.noKeys}</Nothing>}>
        {(items) => (
          <DataTable
            label={words.apiKeys}
            items={items}
            columns={[
              [common.name, ({ name }) => <Named name={name} />],
              [words.scopes, ({ scopes }) => <Tags names={scopes} />],
              [words.maker, ({ operatorId }) => operators?.find(({ id }) => id === operatorId)?.email],
              [common.expires, ({ expireTime }) => <RelativeTime value={expireTime} />],
            ]}
            actions={({ id, name }) => (
              <ConfirmButton
                label={common.revoke}
                title={`${common.revoke} ${name}`}
                consequence={words.revokeKey}
                action={() => api.apiKeys.revokeApiKey({ apiKeyId: id })}
              />
            )}
          />
        )}
      </Loaded>
    </Section>
  );
}

function KeyDialog(dialog: DialogProps): ReactNode {
  const form = useForm({ initialValues: { name: '', scopes: ['read'], ttlDays: '90' } });
  const choices = Object.entries(scopeWords).map(([value, description]) => ({ value, description }));
  return (
    <FormDialog
      {...dialog}
      title={words.newKey}
      submitLabel={common.create}
      submit={(requestId) =>
        api.apiKeys.createApiKey({ requestId, ...form.values, ttlDays: AS_NUMBER.parse(form.values.ttlDays) })
      }
      undo={({ apiKey }) => api.apiKeys.revokeApiKey({ apiKeyId: apiKey?.id })}
      showResult={({ token }) => <ShownOnce advice={words.keyAdvice} secret={token} />}
    >
      <TextInput label={common.name} required data-autofocus {...form.getInputProps('name')} />
      <Checkboxes label={words.scopes} choices={choices} {...form.getInputProps('scopes')} />
      <NumberField label={words.days} min={1} max={730} required {...form.getInputProps('ttlDays')} />
    </FormDialog>
  );
}
