import { Button, Menu, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { Channel } from '@nythronix/proto/chat';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { common } from '../i18n/common.ts';
import { useHasRole } from '../session/self.ts';
import { ActionsMenu } from '../ui/ActionsMenu.tsx';
import { type DialogProps, useDialogs } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { PageHeader } from '../ui/Page.tsx';
import classes from './chat.module.css';
import { AddWorkerMenu, MemberMenu } from './Members.tsx';
import { interruptsChange, useControls } from './useControls.ts';
import { words } from './words.ts';

export function ChannelHeader({ channel }: { channel: Channel }): ReactNode {
  const mayManage = useHasRole('ROLE_OPERATOR') && !channel.archived;
  const controls = useControls(channel);
  const dialogs = useDialogs();
  const archive = (): void =>
    dialogs.confirm({
      title: `${words.archive} #${channel.name}`,
      consequence: interruptsChange(channel)
        ? `${words.changeIsRunning}. ${words.stopConsequence} ${words.archiveConsequence}`
        : words.archiveConsequence,
      label: words.archive,
      action: () => api.channels.updateChannel({ channel: channel.id, archived: true }),
    });

  return (
    <PageHeader title={`#${channel.name}`}>
      <div className={classes.members}>
        {channel.workers.map((member) => (
          <MemberMenu key={member.workerId} channel={channel} member={member} mayManage={mayManage} />
        ))}
        {mayManage && <AddWorkerMenu channel={channel} />}
      </div>
      {mayManage && (
        <div className={classes.controls}>
          {controls.map(({ label, icon: Icon, press }, index) => (
            <Button
              key={index}
              variant="default"
              size="xs"
              px={10}
              aria-label={label}
              leftSection={<Icon size={13} />}
              {...press}
            >
              {label}
            </Button>
          ))}
          <ActionsMenu of={`#${channel.name}`}>
            <Menu.Item onClick={() => dialogs.open((props) => <RenameDialog {...props} channel={channel} />)}>
              {words.rename}
            </Menu.Item>
            <Menu.Item onClick={archive}>{words.archive}</Menu.Item>
          </ActionsMenu>
        </div>
      )}
    </PageHeader>
  );
}

function RenameDialog({ channel, ...dialog }: DialogProps & { channel: Channel }): ReactNode {
  const [name, setName] = useInputState(channel.name);
  const rename = (): Promise<unknown> => api.channels.updateChannel({ channel: channel.id, name });
  return (
    <FormDialog {...dialog} title={words.rename} submitLabel={common.save} submit={rename}>
      <TextInput label={common.name} value={name} onChange={setName} required data-autofocus />
    </FormDialog>
  );
}
