import { Button, Menu, UnstyledButton } from '@mantine/core';
import type { Channel, Member, MemberStatus } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { workersQuery } from '../api/queries.ts';
import { useAction } from '../api/useAction.ts';
import { words as evidenceWords } from '../evidence/words.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { routes } from '../routes.ts';
import { Avatar } from '../ui/Avatar.tsx';
import { useDialogs } from '../ui/dialogs.tsx';
import { StatusDot } from '../ui/StatusDot.tsx';
import { Tag, type Tone } from '../ui/Tag.tsx';
import { WorkerDialog } from '../workers/WorkerDialog.tsx';
import classes from './chat.module.css';
import { useControls, useInterruption } from './useControls.ts';
import { memberStatusWords, words } from './words.ts';

const TONES: Partial<Record<MemberStatus, Tone>> = {
  MEMBER_STATUS_ONLINE: 'good',
  MEMBER_STATUS_WORKING: 'accent',
  MEMBER_STATUS_PAUSED: 'warn',
};

interface MemberMenuProps {
  channel: Channel;
  member: Member;
  mayManage: boolean;
}

export function MemberMenu({ channel, member, mayManage }: MemberMenuProps): ReactNode {
  const controls = useControls(channel, member);
  const interrupt = useInterruption(channel, member);
  const remove = (): Promise<unknown> => api.channels.removeWorker({ channel: channel.id, worker: member.workerId });
  return (
    <Menu position="bottom-start">
      <Menu.Target>
        <UnstyledButton className={classes.member}>
          <Avatar name={member.name} kind="ACTOR_KIND_WORKER" size={20} />
          {member.name}{' '}
          <StatusDot tone={TONES[member.status] ?? 'neutral'}>{wordFor(memberStatusWords, member.status)}</StatusDot>
          {member.waitingApproval && <Tag tone="warn">{evidenceWords.waitingApproval}</Tag>}
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        {member === channel.workers[0] && <Menu.Label>{words.lead}</Menu.Label>}
        <Menu.Item component={Link} href={routes.worker(member.workerId)}>
          {words.openWorker}
        </Menu.Item>
        {mayManage && (
          <>
            <Menu.Divider />
            {controls.map(({ label, icon: Icon, press }) => (
              <Menu.Item key={label} leftSection={<Icon size={14} />} {...press}>
                {label}
              </Menu.Item>
            ))}
            <Menu.Divider />
            <Menu.Item c="var(--bad)" onClick={() => interrupt(words.removeWorker, remove)}>
              {words.removeWorker}
            </Menu.Item>
          </>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}

export function AddWorkerMenu({ channel }: { channel: Channel }): ReactNode {
  const workers = useQuery(workersQuery);
  const outsiders = workers.data?.filter(({ id }) => !channel.workers.some(({ workerId }) => workerId === id));
  const addition = useAction((worker: string) => api.channels.addWorker({ channel: channel.id, worker }));
  const dialogs = useDialogs();
  return (
    <Menu position="bottom-start" onOpen={() => void workers.refetch()}>
      <Menu.Target>
        <Button variant="subtle" color="gray" c="dimmed" size="xs" px={8}>
          {words.addWorker}
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah={360} style={{ overflowY: 'auto' }}>
        {outsiders?.map(({ id, name }) => (
          <Menu.Item
            key={id}
            leftSection={<Avatar name={name} kind="ACTOR_KIND_WORKER" size={18} />}
            onClick={() => addition.mutate(id)}
          >
            {name}
          </Menu.Item>
        ))}
        <Menu.Item
          onClick={() =>
            dialogs.open((props) => <WorkerDialog {...props} onCreated={({ id }) => addition.mutate(id)} />)
          }
        >
          {words.newWorker}
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
