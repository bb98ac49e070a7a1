import { Box, Button, Checkbox, Fieldset, Group, NativeSelect, SimpleGrid, Stack, TextInput } from '@mantine/core';
import type { Role } from '@nythronix/proto/common';
import { GroupMapping, IdentityProvider, type SingleSignOn } from '@nythronix/proto/identity';
import { useQuery } from '@tanstack/react-query';
import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { toastSaved } from '../api/useAction.ts';
import { common, roleWords } from '../i18n/common.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { CategoryChoice, hasCategories, withRole } from '../operators/CategoryChoice.tsx';
import { words as operatorWords } from '../operators/words.ts';
import { useHasRole } from '../session/self.ts';
import { ConfirmButton } from '../ui/buttons.tsx';
import { Callout } from '../ui/Callout.tsx';
import { CodeBlock } from '../ui/CodeBlock.tsx';
import { Form } from '../ui/Form.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Panel, Section } from '../ui/Page.tsx';
import { AS_WORDS } from '../ui/textForms.ts';
import { useEdit } from '../ui/useEdit.ts';
import { singleSignOnWords as words } from './words.ts';

const ROLES = (['ROLE_VIEWER', 'ROLE_OPERATOR', 'ROLE_ADMIN'] as const).map((value) => ({
  value,
  label: roleWords[value],
}));
const SWITCHES = ['admitUnmapped', 'required', 'trustEmail'] as const;

function mappingText({ group, role, categories }: GroupMapping): string {
  return [`${group}:`, wordFor(roleWords, role), ...categories].join(' ');
}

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
          <ProviderForm settings={settings} />
        </>
      )}
    </Loaded>
  );
}

function ProviderForm({ settings: { provider } }: { settings: SingleSignOn }): ReactNode {
  const isOwner = useHasRole('ROLE_OWNER');
  const editor = useEdit(
    { ...IdentityProvider.create(provider), clientSecret: '' },
    {
      issuer: { label: words.issuer },
      groupsClaim: { label: words.groupsClaim },
      clientId: { label: 'Client ID' },
      clientSecret: { label: 'Client secret' },
      scopes: { label: words.scopes, text: AS_WORDS },
      allowedDomains: { label: words.domains, text: AS_WORDS },
      mappings: { label: words.group, show: (mappings) => mappings.map(mappingText) },
      ...Object.fromEntries(SWITCHES.map((name) => [name, { label: words[name] }])),
    },
  );
  const { value: mappings, onChange: setMappings } = editor.input<GroupMapping[]>('mappings');
  const remap = (index: number, change: object): void =>
    setMappings(mappings.map((mapping, at) => (at === index ? { ...mapping, ...change } : mapping)));
  const save = (): Promise<void> =>
    editor.save(({ clientSecret, ...changes }, edit) =>
      api.singleSignOn.setSingleSignOn({ provider: changes, clientSecret, edit }),
    );

  const fields = (
    <>
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <TextInput placeholder="https://id.example.com" required {...editor.input('issuer')} />
        <TextInput placeholder="groups" {...editor.input('groupsClaim')} />
        <TextInput autoComplete="off" required {...editor.input('clientId')} />
        <TextInput
          type="password"
          autoComplete="new-password"
          placeholder={provider && words.secretIsKept}
          required={!provider}
          {...editor.input('clientSecret')}
        />
        <TextInput placeholder="groups" {...editor.input('scopes')} />
      </SimpleGrid>
      <TextInput description={words.domainsHint} placeholder="example.com" {...editor.input('allowedDomains')} />
      {mappings.length === 0 && (
        <Callout>{provider?.mappings.length ? words.lastGroupGone : words.rolesByHand}</Callout>
      )}
      {mappings.map(({ group, role, categories }, index) => (
        <Panel key={index}>
          <Group wrap="nowrap" align="flex-start" gap="xs">
            <SimpleGrid cols={{ base: 1, sm: 2 }} flex={1}>
              <TextInput
                label={words.group}
                required
                value={group}
                onChange={(event) => remap(index, { group: event.currentTarget.value })}
              />
              <NativeSelect
                label={operatorWords.role}
                data={ROLES}
                value={role}
                onChange={(event) => remap(index, withRole({ role, categories }, event.currentTarget.value as Role))}
              />
            </SimpleGrid>
            <IconButton
              icon={X}
              label={common.delete}
              onClick={() => setMappings(mappings.filter((_, at) => at !== index))}
            />
          </Group>
          {hasCategories(role) && (
            <Box mt="sm" maw={440}>
              <CategoryChoice
                value={categories}
                disabled={!isOwner}
                onChange={(chosen) => remap(index, { categories: chosen })}
              />
            </Box>
          )}
        </Panel>
      ))}
      <Button
        variant="default"
        size="xs"
        mr="auto"
        leftSection={<Plus size={14} />}
        onClick={() => setMappings([...mappings, GroupMapping.create({ role: 'ROLE_VIEWER' })])}
      >
        {words.mapGroup}
      </Button>
      {SWITCHES.map((name) => (
        <Checkbox
          key={name}
          label={words[name]}
          checked={editor.values()[name]}
          onChange={(event) => editor.input<boolean>(name).onChange(event.currentTarget.checked)}
        />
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
        <Form submitLabel={common.save} submit={save} edit={editor} onSuccess={toastSaved}>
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
