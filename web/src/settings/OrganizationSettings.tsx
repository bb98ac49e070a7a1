import { Autocomplete, Box, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { toastSaved } from '../api/useAction.ts';
import { common } from '../i18n/common.ts';
import { useHasRole, useSelf } from '../session/self.ts';
import { CodeBlock } from '../ui/CodeBlock.tsx';
import { Form } from '../ui/Form.tsx';
import { Section } from '../ui/Page.tsx';
import { useEdit } from '../ui/useEdit.ts';
import { TIME_ZONES } from './timeZones.ts';
import { words } from './words.ts';
import { MaskSecret } from './MaskSecret.tsx';

export function OrganizationSettings(): ReactNode {
  const { id, name, timeZone } = useSelf().organization;
  const editor = useEdit({ name, timeZone }, { name: { label: common.name }, timeZone: { label: words.timeZone } });
  const isOwner = useHasRole('ROLE_OWNER');
  return (
    <>
      <Section title={words.organization}>
        <Box maw={420}>
          <Form
            submitLabel={common.save}
            submit={() => editor.save((changes, edit) => api.operators.updateOrganization({ ...changes, edit }))}
            edit={editor}
            onSuccess={toastSaved}
          >
            <TextInput required {...editor.input('name')} />
            <Autocomplete
              description={words.timeZoneHint}
              data={TIME_ZONES}
              limit={8}
              required
              {...editor.input('timeZone')}
            />
          </Form>
        </Box>
      </Section>
      <Section title={words.organizationId} hint={words.organizationIdHint}>
        <Box maw={420}>
          <CodeBlock text={id} />
        </Box>
      </Section>
      {isOwner && <MaskSecret />}
    </>
  );
}
