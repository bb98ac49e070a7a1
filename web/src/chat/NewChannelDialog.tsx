import { TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { common } from '../i18n/common.ts';
import { routes } from '../routes.ts';
import type { DialogProps } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { PresetSelect } from '../workers/PresetSelect.tsx';
import { words } from './words.ts';

export function NewChannelDialog(dialog: DialogProps): ReactNode {
  const form = useForm({ initialValues: { name: '', preset: '' } });
  const router = useRouter();
  return (
    <FormDialog
      {...dialog}
      title={words.newChannel}
      submitLabel={common.create}
      submit={(requestId) => api.channels.createChannel({ requestId, ...form.values })}
      onSuccess={({ channel }) => channel && router.push(routes.channel(channel.id))}
    >
      <TextInput label={common.name} placeholder="incidents" required data-autofocus {...form.getInputProps('name')} />
      <PresetSelect
        label={words.workerPreset}
        description={words.workerPresetHint}
        noneLabel={words.noWorker}
        {...form.getInputProps('preset')}
      />
    </FormDialog>
  );
}
