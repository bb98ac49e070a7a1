import { Menu, Modal, Stack, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { AlertHook } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { listAll } from '../api/queries.ts';
import { usePages } from '../api/usePages.ts';
import { ChannelLink } from '../chat/ChannelLink.tsx';
import { ChannelSelect } from '../chat/ChannelSelect.tsx';
import { common } from '../i18n/common.ts';
import { useHasRole } from '../session/self.ts';
import { ActionsMenu, DeleteItem } from '../ui/ActionsMenu.tsx';
import { DialogButton } from '../ui/buttons.tsx';
import { CodeBlock } from '../ui/CodeBlock.tsx';
import { CopyButton } from '../ui/CopyButton.tsx';
import { DataTable } from '../ui/DataTable.tsx';
import { type DialogProps, useDialogs } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Named } from '../ui/Named.tsx';
import { Nothing } from '../ui/Nothing.tsx';
import { Section } from '../ui/Page.tsx';
import { ShowMore } from '../ui/ShowMore.tsx';
import { ShownOnce } from '../ui/ShownOnce.tsx';
import { RelativeTime } from '../ui/Time.tsx';
import { AlertView } from './AlertView.tsx';
import { Problem } from './Problem.tsx';
import { words } from './words.ts';

export function AlertHookSettings(): ReactNode {
  const hooks = useQuery({
    queryKey: ['alertHooks'],
    queryFn: () => listAll('alertHooks', (page) => api.integrations.listAlertHooks(page)),
  });
  const creation = useHasRole('ROLE_ADMIN') && (
    <DialogButton label={common.create} isPrimary dialog={(props) => <HookDialog {...props} />} />
  );
  return (
    <Section title={words.hooks} hint={words.hooksHint} action={creation}>
      <Loaded query={hooks} empty={<Nothing>{words.noHooks}</Nothing>}>
        {(items) => (
          <DataTable
            label={words.hooks}
            items={items}
            columns={[
              [common.name, ({ name, ...rest }) => <Named name={name} detail={<Problem of={rest} />} />],
              [common.channel, ({ channelId }) => <ChannelLink channelId={channelId} />],
              [words.lastReceived, ({ lastReceiveTime }) => <RelativeTime value={lastReceiveTime} />],
            ]}
            actions={(hook) => <HookActions hook={hook} />}
          />
        )}
      </Loaded>
    </Section>
  );
}

function HookActions({ hook }: { hook: AlertHook }): ReactNode {
  const isAdmin = useHasRole('ROLE_ADMIN');
  const dialogs = useDialogs();
  const remove = (): Promise<unknown> => api.integrations.deleteAlertHook({ alertHook: hook.id });
  return (
    <>
      <CopyButton text={hook.url} label={words.copyAddress} />
      <ActionsMenu of={hook.name}>
        <Menu.Item onClick={() => dialogs.open((props) => <AlertsDialog {...props} hook={hook} />)}>
          {words.alerts}
        </Menu.Item>
        {isAdmin && <DeleteItem name={hook.name} consequence={words.deleteHook} action={remove} />}
      </ActionsMenu>
    </>
  );
}

function HookDialog(dialog: DialogProps): ReactNode {
  const form = useForm({ initialValues: { name: '', channel: '' } });
  return (
    <FormDialog
      {...dialog}
      title={words.newHook}
      submitLabel={common.create}
      submit={(requestId) => api.integrations.createAlertHook({ requestId, ...form.values })}
      undo={({ alertHook }) => api.integrations.deleteAlertHook({ alertHook: alertHook?.id })}
      showResult={({ alertHook, secret }) => (
        <>
          <Text size="sm">{words.hookAddress}</Text>
          <CodeBlock text={alertHook?.url ?? ''} />
          <ShownOnce advice={words.hookSecret} secret={secret} />
        </>
      )}
    >
      <TextInput
        label={common.name}
        placeholder="alertmanager"
        required
        data-autofocus
        {...form.getInputProps('name')}
      />
      <ChannelSelect required {...form.getInputProps('channel')} />
    </FormDialog>
  );
}

function AlertsDialog({ hook, onClose }: DialogProps & { hook: AlertHook }): ReactNode {
  const pages = usePages(['alerts', hook.id], 'alerts', (pageToken) =>
    api.integrations.listAlerts({ alertHook: hook.id, includeResolved: true, pageToken }),
  );
  return (
    <Modal opened title={hook.name} size="lg" onClose={onClose}>
      <Stack gap="xs">
        <Loaded query={pages} empty={<Nothing>{words.noAlerts}</Nothing>}>
          {(alerts) => alerts.map((alert) => <AlertView key={alert.id} alert={alert} />)}
        </Loaded>
        <ShowMore of={pages} />
      </Stack>
    </Modal>
  );
}
