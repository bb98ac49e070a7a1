import { NumberInput, Radio, SimpleGrid, Stack, Textarea, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type MemoryScope, type Worker, WorkerSettings } from '@nythronix/proto/chat';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { common } from '../i18n/common.ts';
import { useHasRole } from '../session/self.ts';
import type { DialogProps } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { PresetSelect } from './PresetSelect.tsx';
import { memoryScopeWords, words } from './words.ts';

interface WorkerDialogProps extends DialogProps {
  /** Unset to make a new one. */
  worker?: Worker;
  onCreated?: (worker: Worker) => void;
}

export function WorkerDialog({ worker, onCreated, ...dialog }: WorkerDialogProps): ReactNode {
  const mayLimit = useHasRole('ROLE_ADMIN');
  const present = worker?.settings ?? WorkerSettings.create();
  const form = useForm({
    initialValues: {
      ...present,
      dailyTokenCap: present.dailyTokenCap || '',
      name: '',
      memoryScope: 'MEMORY_SCOPE_WORKER' as MemoryScope,
    },
  });

  async function save(requestId: string): Promise<void> {
    const { name, memoryScope, dailyTokenCap, ...rest } = form.values;
    const settings = { ...rest, dailyTokenCap: Number(dailyTokenCap) };
    if (worker) {
      await api.workers.updateWorker({ worker: worker.id, settings });
    } else {
      const created = await api.workers.createWorker({ requestId, name: name.trim(), memoryScope, settings });
      if (created.worker) onCreated?.(created.worker);
    }
  }

  return (
    <FormDialog
      {...dialog}
      title={worker?.name ?? words.newWorker}
      submitLabel={worker ? common.save : common.create}
      submit={save}
    >
      {!worker && (
        <TextInput
          label={words.name}
          description={words.nameHint}
          required
          data-autofocus
          {...form.getInputProps('name')}
        />
      )}
      <PresetSelect label={words.skills} noneLabel={words.noSkills} {...form.getInputProps('presetId')} />
      <Textarea
        label={words.zone}
        placeholder={words.zonePlaceholder}
        autosize
        minRows={2}
        maxRows={12}
        {...form.getInputProps('zone')}
      />
      {!worker && (
        <Radio.Group
          label={words.memoryScope}
          description={words.memoryScopeHint}
          {...form.getInputProps('memoryScope')}
        >
          <Stack gap={8} my={4}>
            {Object.entries(memoryScopeWords).map(([scope, label]) => (
              <Radio key={scope} value={scope} label={label} />
            ))}
          </Stack>
        </Radio.Group>
      )}
      {mayLimit && (
        <SimpleGrid cols={{ base: 1, xs: 2 }}>
          <TextInput
            label={words.selector}
            description={words.selectorHint}
            {...form.getInputProps('machineSelector')}
          />
          <NumberInput
            label={words.dailyCap}
            description={words.dailyCapHint}
            thousandSeparator=" "
            max={1e12}
            {...form.getInputProps('dailyTokenCap')}
          />
        </SimpleGrid>
      )}
    </FormDialog>
  );
}
