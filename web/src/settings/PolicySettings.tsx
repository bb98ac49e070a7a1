import { Fieldset, Group, SimpleGrid, Stack, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useDebouncedValue, useInputState } from '@mantine/hooks';
import { type GetPolicyResponse, PolicyTuning, type Verdict } from '@nythronix/proto/approval';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { toastSaved } from '../api/useAction.ts';
import { Explanation } from '../approvals/Explanation.tsx';
import { common } from '../i18n/common.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { CATEGORY_CHOICES } from '../operators/Rights.tsx';
import { useHasRole } from '../session/self.ts';
import { ErrorCallout } from '../ui/Callout.tsx';
import { Checkboxes } from '../ui/Checkboxes.tsx';
import { Form } from '../ui/Form.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Panel, Section } from '../ui/Page.tsx';
import { Tag, Tags, type Tone } from '../ui/Tag.tsx';
import { verdictWords, words } from './words.ts';

const TONES: Partial<Record<Verdict, Tone>> = { VERDICT_AUTO: 'good', VERDICT_APPROVAL: 'warn', VERDICT_DENIED: 'bad' };
const AS_CODE = { classNames: { input: 'mono' }, spellCheck: false, autoCapitalize: 'none', autosize: true } as const;

/** The rules that are typed one a line, each with an example. */
const LISTS = {
  readCommands: '/opt/app/bin/healthcheck',
  deniedCommands: 'shutdown',
  secretPaths: '/opt/app/config/*.key',
  twoPersonLabels: 'env=prod',
};
type ListName = keyof typeof LISTS;
const LIST_NAMES = Object.keys(LISTS) as ListName[];

export function PolicySettings(): ReactNode {
  const policy = useQuery({ queryKey: ['policy'], queryFn: () => api.policy.getPolicy({}) });
  return (
    <>
      <Section title={words.tryCommand} hint={words.tryHint}>
        <CommandTrial />
      </Section>
      <Section title={words.rules} hint={words.rulesHint}>
        <Loaded query={policy}>{(loaded) => <RulesForm key={loaded.revision} policy={loaded} />}</Loaded>
      </Section>
    </>
  );
}

function CommandTrial(): ReactNode {
  const [typed, setTyped] = useInputState('');
  const [command] = useDebouncedValue(typed.trim(), 200);
  const { data: classification, error } = useQuery({
    queryKey: ['classification', command],
    queryFn: async () => (await api.policy.checkCommands({ commands: [command] })).classifications[0],
    enabled: command !== '',
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <Textarea
        {...AS_CODE}
        aria-label={words.tryCommand}
        placeholder="ps aux | grep postgres"
        value={typed}
        onChange={setTyped}
      />
      <ErrorCallout error={error} />
      <div role="status">
        {command && classification && (
          <Panel>
            <Group gap={6}>
              <Tag tone={TONES[classification.verdict]}>{wordFor(verdictWords, classification.verdict)}</Tag>
              <Tags names={classification.categories} />
            </Group>
            <Explanation classification={classification} />
          </Panel>
        )}
      </div>
    </>
  );
}

function RulesForm({ policy }: { policy: GetPolicyResponse }): ReactNode {
  const mayChange = useHasRole('ROLE_ADMIN');
  const form = useForm({ initialValues: policy.tuning ?? PolicyTuning.create() });

  function save(): Promise<unknown> {
    const tuning = { ...form.values };
    for (const name of LIST_NAMES) tuning[name] = tuning[name].map((line) => line.trim()).filter(Boolean);
    return api.policy.updatePolicy({ tuning, revision: policy.revision });
  }

  const fields = (
    <Stack gap="lg">
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="lg">
        {LIST_NAMES.map((name) => (
          <Textarea
            {...AS_CODE}
            key={name}
            label={words[name]}
            description={words[`${name}Hint`]}
            placeholder={LISTS[name]}
            minRows={3}
            maxRows={14}
            value={form.values[name].join('\n')}
            onChange={(event) => form.setFieldValue(name, event.currentTarget.value.split('\n'))}
          />
        ))}
      </SimpleGrid>
      <Checkboxes
        label={words.twoPersonCategories}
        choices={CATEGORY_CHOICES}
        columns={3}
        maw={440}
        {...form.getInputProps('twoPersonCategories')}
      />
      <Checkboxes
        label={words.ruleSets}
        choices={policy.availableRuleSets.map(({ name, description, commands }) => ({
          value: name,
          description: <span title={commands.join('\n')}>{description}</span>,
        }))}
        {...form.getInputProps('ruleSets')}
      />
    </Stack>
  );
  if (!mayChange) {
    return (
      <Fieldset variant="unstyled" disabled>
        {fields}
      </Fieldset>
    );
  }
  return (
    <Form submitLabel={common.save} submit={save} onSuccess={toastSaved}>
      {fields}
    </Form>
  );
}
