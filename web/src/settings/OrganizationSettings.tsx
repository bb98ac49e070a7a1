import { Autocomplete, Box, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useInputState } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { toastSaved } from '../api/useAction.ts';
import { common } from '../i18n/common.ts';
import { useHasRole, useSelf } from '../session/self.ts';
import { DialogButton } from '../ui/buttons.tsx';
import { CodeBlock } from '../ui/CodeBlock.tsx';
import type { DialogProps } from '../ui/dialogs.tsx';
import { Form, FormDialog } from '../ui/Form.tsx';
import { Section } from '../ui/Page.tsx';
import { words } from './words.ts';

export function OrganizationSettings(): ReactNode {
  const { id, name, timeZone } = useSelf().organization;
  const form = useForm({ initialValues: { name, timeZone } });
  const isOwner = useHasRole('ROLE_OWNER');
  return (
    <>
      <Section title={words.organization}>
        <Box maw={420}>
          <Form
            submitLabel={common.save}
            submit={() => api.operators.updateOrganization(form.values)}
            onSuccess={toastSaved}
          >
            <TextInput label={common.name} required {...form.getInputProps('name')} />
            <Autocomplete
              label={words.timeZone}
              description={words.timeZoneHint}
              data={Intl.supportedValuesOf('timeZone')}
              limit={8}
              required
              {...form.getInputProps('timeZone')}
            />
          </Form>
        </Box>
      </Section>
      <Section title={words.organizationId} hint={words.organizationIdHint}>
        <Box maw={420}>
          <CodeBlock text={id} />
        </Box>
      </Section>
      {isOwner && (
        <Section title={words.maskSecret} hint={words.maskHint}>
          <div>
            <DialogButton label={words.maskSecret} dialog={(props) => <MaskDialog {...props} />} />
          </div>
        </Section>
      )}
    </>
  );
}

function MaskDialog(dialog: DialogProps): ReactNode {
  const [text, setText] = useInputState('');
  return (
    <FormDialog
      {...dialog}
      title={words.maskSecret}
      submitLabel={words.mask}
      submit={() => api.memory.maskSecret({ text })}
      onSuccess={toastSaved}
      isDangerous
    >
      <Text size="sm">{words.maskHint}</Text>
      <TextInput
        label={words.secret}
        autoComplete="off"
        spellCheck={false}
        minLength={6}
        value={text}
        onChange={setText}
        required
        data-autofocus
      />
    </FormDialog>
  );
}
