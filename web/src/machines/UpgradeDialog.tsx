import { Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { ChannelSelect } from '../chat/ChannelSelect.tsx';
import { defineWords } from '../i18n/defineWords.ts';
import { routes } from '../routes.ts';
import type { DialogProps } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';

export const upgradeWords = defineWords({
  title: ['Upgrade agents', 'Обновить агенты'],
  about: [
    'One card rolls out the version that this server has, from a canary. An agent whose new version does not connect goes back by itself. Only machines installed with --remote-upgrades take part.',
    'Одна карточка раскатывает версию с этого сервера, начиная с одной машины. Если новая версия не подключится, агент сам вернётся к старой. Участвуют только машины, установленные с --remote-upgrades.',
  ],
  selector: ['Machines', 'Машины'],
  selectorHint: [
    'Labels, such as role=web,env=prod, or * for all.',
    'Метки, например role=web,env=prod, или * для всех.',
  ],
  reason: ['Reason', 'Причина'],
  post: ['Post the card', 'Отправить карточку'],
});

export function UpgradeDialog(dialog: DialogProps): ReactNode {
  const router = useRouter();
  const form = useForm({ initialValues: { selector: '*', channelId: '', reason: upgradeWords.title } });
  return (
    <FormDialog
      {...dialog}
      title={upgradeWords.title}
      submitLabel={upgradeWords.post}
      submit={(requestId) => api.upgrades.requestUpgrade({ requestId, ...form.values })}
      onSuccess={({ approval }) => approval && router.push(routes.approval(approval.id))}
    >
      <Text size="sm">{upgradeWords.about}</Text>
      <TextInput
        label={upgradeWords.selector}
        description={upgradeWords.selectorHint}
        required
        data-autofocus
        {...form.getInputProps('selector')}
      />
      <ChannelSelect required {...form.getInputProps('channelId')} />
      <TextInput label={upgradeWords.reason} required {...form.getInputProps('reason')} />
    </FormDialog>
  );
}
