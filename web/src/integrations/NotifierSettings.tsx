import { Menu, Modal, Stack, Text } from '@mantine/core';
import type { DeliveryState, Notifier } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { errorText } from '../api/errorText.ts';
import { useAction } from '../api/useAction.ts';
import { usePages } from '../api/usePages.ts';
import { ChannelLink } from '../chat/ChannelLink.tsx';
import { common } from '../i18n/common.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { worded } from '../i18n/worded.ts';
import { routes } from '../routes.ts';
import { useHasRole } from '../session/self.ts';
import { ActionsMenu, DeleteItem } from '../ui/ActionsMenu.tsx';
import { DialogButton } from '../ui/buttons.tsx';
import { DataTable } from '../ui/DataTable.tsx';
import { type DialogProps, useDialogs } from '../ui/dialogs.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Named } from '../ui/Named.tsx';
import { Nothing } from '../ui/Nothing.tsx';
import { Section } from '../ui/Page.tsx';
import { ShowMore } from '../ui/ShowMore.tsx';
import { Tag, type Tone } from '../ui/Tag.tsx';
import { RelativeTime } from '../ui/Time.tsx';
import { NotifierDialog } from './NotifierDialog.tsx';
import { notifiersQuery } from './notifiersQuery.ts';
import { Problem } from './Problem.tsx';
import { deliveryWords, kindWords, words } from './words.ts';

const TONES: Partial<Record<DeliveryState, Tone>> = {
  DELIVERY_STATE_QUEUED: 'warn',
  DELIVERY_STATE_SENT: 'good',
  DELIVERY_STATE_FAILED: 'bad',
};

export function NotifierSettings(): ReactNode {
  const notifiers = useQuery(notifiersQuery);
  const creation = useHasRole('ROLE_ADMIN') && (
    <DialogButton label={common.create} isPrimary dialog={(props) => <NotifierDialog {...props} />} />
  );
  return (
    <Section title={words.notifications} hint={words.notificationsHint} action={creation}>
      <Loaded query={notifiers} empty={<Nothing>{words.noNotifiers}</Nothing>}>
        {(items) => (
          <DataTable
            label={words.notifications}
            items={items}
            columns={[
              [common.name, ({ name, ...rest }) => <Named name={name} detail={<Problem of={rest} />} />],
              [words.service, ({ kind, destination }) => `${wordFor(kindWords, kind)} · ${destination}`],
              [common.channel, ({ channelId }) => (channelId ? <ChannelLink channelId={channelId} /> : common.all)],
            ]}
            actions={(notifier) => <NotifierActions notifier={notifier} />}
          />
        )}
      </Loaded>
    </Section>
  );
}

function NotifierActions({ notifier }: { notifier: Notifier }): ReactNode {
  const isAdmin = useHasRole('ROLE_ADMIN');
  const dialogs = useDialogs();
  const test = useAction(() => api.integrations.testNotifier({ notifier: notifier.id }), { showsError: true });
  const delivery = test.data?.delivery;
  const problem = test.error ? errorText(test.error) : worded(delivery?.problemPhrase, delivery?.problem);
  const remove = (): Promise<unknown> => api.integrations.deleteNotifier({ notifier: notifier.id });
  return (
    <>
      <Text size="xs" role="status" c={problem ? 'var(--bad)' : 'dimmed'} maw={240} className="typed">
        {test.isPending ? words.testing : problem || (test.isSuccess && words.testSent)}
      </Text>
      <ActionsMenu of={notifier.name} isBusy={test.isPending}>
        <Menu.Item onClick={() => dialogs.open((props) => <DeliveriesDialog {...props} notifier={notifier} />)}>
          {words.deliveries}
        </Menu.Item>
        {isAdmin && <Menu.Item onClick={() => test.mutate()}>{words.test}</Menu.Item>}
        {isAdmin && <DeleteItem name={notifier.name} consequence={words.deleteNotifier} action={remove} />}
      </ActionsMenu>
    </>
  );
}

function DeliveriesDialog({ notifier, onClose }: DialogProps & { notifier: Notifier }): ReactNode {
  const pages = usePages(
    ['deliveries', notifier.id],
    'deliveries',
    (pageToken) => api.integrations.listDeliveries({ notifier: notifier.id, pageToken }),
    { isLog: true },
  );
  return (
    <Modal opened title={notifier.name} size="xl" onClose={onClose}>
      <Stack gap="xs">
        <Loaded query={pages} empty={<Nothing>{words.noDeliveries}</Nothing>}>
          {(deliveries) => (
            <DataTable
              label={words.deliveries}
              items={deliveries}
              columns={[
                [
                  common.status,
                  ({ state, ...rest }) => (
                    <div>
                      <Tag tone={TONES[state]}>{wordFor(deliveryWords, state)}</Tag>
                      <Problem of={rest} />
                    </div>
                  ),
                ],
                [
                  words.card,
                  ({ approvalId }) =>
                    approvalId ? (
                      <div onClick={onClose}>
                        <Named name={common.open} href={routes.approval(approvalId)} />
                      </div>
                    ) : (
                      words.aTest
                    ),
                ],
                [words.attempts, ({ attempts }) => attempts],
                [common.created, ({ createTime }) => <RelativeTime value={createTime} />],
              ]}
            />
          )}
        </Loaded>
        <ShowMore of={pages} />
      </Stack>
    </Modal>
  );
}
