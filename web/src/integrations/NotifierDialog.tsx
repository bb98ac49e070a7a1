import { Checkbox, NativeSelect, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { CreateNotifierRequest } from '@nythronix/proto/chat';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { ChannelSelect } from '../chat/ChannelSelect.tsx';
import { common } from '../i18n/common.ts';
import type { DialogProps } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { ShownOnce } from '../ui/ShownOnce.tsx';
import { kindWords, words } from './words.ts';

const KINDS = Object.entries(kindWords).map(([value, label]) => ({ value, label }));

export function NotifierDialog(dialog: DialogProps): ReactNode {
  const form = useForm({ initialValues: CreateNotifierRequest.create({ kind: 'NOTIFIER_KIND_SLACK' }) });
  const { url, botToken, chatId, ...shared } = form.values;
  const isTelegram = shared.kind === 'NOTIFIER_KIND_TELEGRAM';
  const destination = isTelegram ? { botToken, chatId } : { url };
  return (
    <FormDialog
      {...dialog}
      title={words.newNotifier}
      submitLabel={common.create}
      submit={(requestId) => api.integrations.createNotifier({ ...shared, ...destination, requestId })}
      undo={({ notifier }) => api.integrations.deleteNotifier({ notifier: notifier?.id })}
      showResult={({ signingSecret }) =>
        signingSecret && <ShownOnce advice={words.signingSecret} secret={signingSecret} />
      }
    >
      <TextInput label={common.name} required data-autofocus {...form.getInputProps('name')} />
      <NativeSelect label={words.service} data={KINDS} {...form.getInputProps('kind')} />
      {isTelegram ? (
        <>
          <TextInput label={words.botToken} autoComplete="off" required {...form.getInputProps('botToken')} />
          <TextInput label={words.chatId} required {...form.getInputProps('chatId')} />
        </>
      ) : (
        <TextInput
          label={shared.kind === 'NOTIFIER_KIND_SLACK' ? words.slackUrl : 'URL'}
          autoComplete="off"
          required
          {...form.getInputProps('url')}
        />
      )}
      <ChannelSelect noneLabel={common.all} {...form.getInputProps('channel')} />
      <Checkbox label={words.hideCommand} {...form.getInputProps('hideCommand', { type: 'checkbox' })} />
    </FormDialog>
  );
}
