import { Radio, SimpleGrid, Stack, Textarea, TextInput } from '@mantine/core';
import { Worker, WorkerSettings } from '@nythronix/proto/chat';
import type { ReactNode } from 'react';
import { useQuery } from '@tanstack/react-query';
import { api } from '../api/api.ts';
import { everyWorkerQuery, presetsQuery } from '../api/queries.ts';
import { useLatest } from '../api/useLatest.ts';
import { common } from '../i18n/common.ts';
import { useHasRole } from '../session/self.ts';
import type { DialogProps } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { NumberField } from '../ui/NumberField.tsx';
import { AS_NUMBER } from '../ui/textForms.ts';
import { useEdit } from '../ui/useEdit.ts';
import { PresetSelect } from './PresetSelect.tsx';
import { memoryScopeWords, words } from './words.ts';

interface WorkerDialogProps extends DialogProps {
  /** Unset to make a new one. */
  worker?: Worker;
  onCreated?: (worker: Worker) => void;
}

export function WorkerDialog({ worker, onCreated, ...dialog }: WorkerDialogProps): ReactNode {
  const mayLimit = useHasRole('ROLE_ADMIN');
  const presets = useQuery(presetsQuery).data;
  const latest = useLatest(everyWorkerQuery, worker ?? Worker.create({ memoryScope: 'MEMORY_SCOPE_WORKER' }));
  const editor = useEdit(
    { ...WorkerSettings.create(latest.settings), name: latest.name, memoryScope: latest.memoryScope },
    {
      name: { label: words.name, text: { format: String, parse: (text) => text.trim() } },
      presetId: { label: words.skills, show: (id) => presets?.find((one) => one.id === id)?.name ?? words.noSkills },
      zone: { label: words.zone },
      memoryScope: { label: words.memoryScope },
      machineSelector: { label: words.selector },
      dailyTokenCap: { label: words.dailyCap, text: AS_NUMBER },
    },
  );

  async function save(requestId: string): Promise<void> {
    if (worker) {
      await editor.save(({ name, ...settings }, edit) =>
        api.workers.updateWorker({ worker: worker.id, name, settings, edit }),
      );
    } else {
      const { name, memoryScope, ...settings } = editor.values();
      const created = await api.workers.createWorker({ requestId, name, memoryScope, settings });
      if (created.worker) onCreated?.(created.worker);
    }
  }

  return (
    <FormDialog
      {...dialog}
      title={worker?.name ?? words.newWorker}
      submitLabel={worker ? common.save : common.create}
      submit={save}
      edit={editor}
    >
      <TextInput
        description={worker ? words.renameHint : words.nameHint}
        required
        data-autofocus
        {...editor.input('name')}
      />
      <PresetSelect noneLabel={words.noSkills} {...editor.input('presetId')} />
      <Textarea placeholder={words.zonePlaceholder} autosize minRows={2} maxRows={12} {...editor.input('zone')} />
      {!worker && (
        <Radio.Group description={words.memoryScopeHint} {...editor.input<string>('memoryScope')}>
          <Stack gap={8} my={4}>
            {Object.entries(memoryScopeWords).map(([scope, label]) => (
              <Radio key={scope} value={scope} label={label} />
            ))}
          </Stack>
        </Radio.Group>
      )}
      {mayLimit && (
        <SimpleGrid cols={{ base: 1, xs: 2 }}>
          <TextInput description={words.selectorHint} {...editor.input('machineSelector')} />
          <NumberField description={words.dailyCapHint} min={0} max={1e12} {...editor.input('dailyTokenCap')} />
        </SimpleGrid>
      )}
    </FormDialog>
  );
}
