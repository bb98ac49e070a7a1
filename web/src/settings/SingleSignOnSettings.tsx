import {
  Button,
  Checkbox,
  Fieldset,
  Group,
  MultiSelect,
  NativeSelect,
  SimpleGrid,
  Stack,
  TextInput,
} from '@mantine/core';
import { useForm } from '@mantine/form';
import { CATEGORIES } from '@nythronix/policy/categories';
import { GroupMapping, IdentityProvider, type SingleSignOn } from '@nythronix/proto/identity';
import { useQuery } from '@tanstack/react-query';
import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { toastSaved } from '../api/useAction.ts';
import { common, roleWords } from '../i18n/common.ts';
import { words as operatorWords } from '../operators/words.ts';
import { useHasRole } from '../session/self.ts';
import { ConfirmButton } from '../ui/buttons.tsx';
import { Callout } from '../ui/Callout.tsx';
import { CodeBlock } from '../ui/CodeBlock.tsx';
import { Form } from '../ui/Form.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Panel, Section } from '../ui/Page.tsx';
import { singleSignOnWords as words } from './words.ts';

const ROLES = (['ROLE_VIEWER', 'ROLE_OPERATOR', 'ROLE_ADMIN'] as const).map((value) => ({
  value,
  label: roleWords[value],
}));
const SWITCHES = ['admitUnmapped', 'required', 'trustEmail'] as const;

const entriesOf = (typed: string): string[] => typed.split(/[\s,]+/).filter(Boolean);

export function SingleSignOnSettings(): ReactNode {
  const query = useQuery({
    queryKey: ['singleSignOn'],
    queryFn: async () => (await api.singleSignOn.getSingleSignOn({})).singleSignOn,
  });
  return (
    <Loaded query={query}>
      {(settings) => (
        <>
          {settings.provider && (
            <Section title={words.link} hint={words.linkHint}>
              <CodeBlock text={settings.signInUrl} />
            </Section>
          )}
          <Section title={words.redirect} hint={words.redirectHint}>
            <CodeBlock text={settings.redirectUrl} />
          </Section>
          <ProviderForm key={String(settings.provider !== undefined)} settings={settings} />
        </>
      )}
    </Loaded>
  );
}

function ProviderForm({ settings: { provider } }: { settings: SingleSignOn }): ReactNode {
  const isOwner = useHasRole('ROLE_OWNER');
  const present = provider ?? IdentityProvider.create();
  const form = useForm({
    initialValues: {
      ...present,
      scopes: present.scopes.join(' '),
      domains: present.allowedDomains.join(', '),
      clientSecret: '',
    },
  });

  async function save(): Promise<void> {
    const { clientSecret, scopes, domains, ...fields } = form.values;
    const changed = { ...fields, scopes: entriesOf(scopes), allowedDomains: entriesOf(domains) };
    await api.singleSignOn.setSingleSignOn({ provider: changed, clientSecret });
    form.setFieldValue('clientSecret', '');
  }

  const fields = (
    <>
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <TextInput
          label={words.issuer}
          placeholder="https://id.example.com"
          required
          {...form.getInputProps('issuer')}
        />
        <TextInput label={words.groupsClaim} placeholder="groups" {...form.getInputProps('groupsClaim')} />
        <TextInput label="Client ID" autoComplete="off" required {...form.getInputProps('clientId')} />
        <TextInput
          label="Client secret"
          type="password"
          autoComplete="new-password"
          placeholder={provider && words.secretIsKept}
          required={!provider}
          {...form.getInputProps('clientSecret')}
        />
        <TextInput label={words.scopes} placeholder="groups" {...form.getInputProps('scopes')} />
      </SimpleGrid>
      <TextInput
        label={words.domains}
        description={words.domainsHint}
        placeholder="example.com"
        {...form.getInputProps('domains')}
      />
      {form.values.mappings.length === 0 && (
        <Callout>{provider?.mappings.length ? words.lastGroupGone : words.rolesByHand}</Callout>
      )}
      {form.values.mappings.map(({ role, categories }, index) => (
        <Panel key={index}>
          <Group wrap="nowrap" align="flex-start" gap="xs">
            <SimpleGrid cols={{ base: 1, sm: 3 }} flex={1}>
              <TextInput label={words.group} required {...form.getInputProps(`mappings.${index}.group`)} />
              <NativeSelect label={operatorWords.role} data={ROLES} {...form.getInputProps(`mappings.${index}.role`)} />
              {role !== 'ROLE_VIEWER' && (
                <MultiSelect
                  label={operatorWords.categories}
                  placeholder={categories.length === 0 ? operatorWords.anything : undefined}
                  data={CATEGORIES}
                  disabled={!isOwner}
                  {...form.getInputProps(`mappings.${index}.categories`)}
                />
              )}
            </SimpleGrid>
            <IconButton icon={X} label={common.delete} onClick={() => form.removeListItem('mappings', index)} />
          </Group>
        </Panel>
      ))}
      <Button
        variant="default"
        size="xs"
        mr="auto"
        leftSection={<Plus size={14} />}
        onClick={() => form.insertListItem('mappings', GroupMapping.create({ role: 'ROLE_VIEWER' }))}
      >
        {words.mapGroup}
      </Button>
      {SWITCHES.map((name) => (
        <Checkbox key={name} label={words[name]} {...form.getInputProps(name, { type: 'checkbox' })} />
      ))}
    </>
  );
  const removal = (
    <ConfirmButton
      label={words.turnOff}
      title={words.turnOff}
      consequence={words.turnOffConsequence}
      action={() => api.singleSignOn.removeSingleSignOn({})}
    />
  );
  return (
    <Section title={words.provider} hint={words.providerHint} action={isOwner && provider && removal}>
      {isOwner ? (
        <Form submitLabel={common.save} submit={save} onSuccess={toastSaved}>
          {fields}
        </Form>
      ) : (
        <Fieldset variant="unstyled" disabled>
          <Stack>
            <Callout>{words.ownerOnly}</Callout>
            {fields}
          </Stack>
        </Fieldset>
      )}
    </Section>
  );
}
