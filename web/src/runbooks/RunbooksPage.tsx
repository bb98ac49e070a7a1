'use client';

import { Menu, Modal, NativeSelect, Stack, Text } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { Runbook } from '@nythronix/proto/exec';
import { useQuery } from '@tanstack/react-query';
import { BookOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { language } from '../i18n/language.ts';
import { useHasRole } from '../session/self.ts';
import { ActionsMenu, DeleteItem } from '../ui/ActionsMenu.tsx';
import { DialogButton } from '../ui/buttons.tsx';
import { CodeBlock } from '../ui/CodeBlock.tsx';
import { DataTable } from '../ui/DataTable.tsx';
import { type DialogProps, useDialogs } from '../ui/dialogs.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Page } from '../ui/Page.tsx';
import { Time } from '../ui/Time.tsx';
import { runbooksQuery } from './runbooksQuery.ts';
import { RunRunbookDialog } from './RunRunbookDialog.tsx';
import { SaveRunbookDialog } from './SaveRunbookDialog.tsx';
import { words } from './words.ts';

export function RunbooksPage(): ReactNode {
  const mayPost = useHasRole('ROLE_OPERATOR');
  const query = useQuery(runbooksQuery);
  const add = <DialogButton label={words.add} isPrimary dialog={(props) => <SaveRunbookDialog {...props} />} />;
  return (
    <Page title={words.runbooks} actions={mayPost && add}>
      <Loaded query={query} empty={<Empty icon={BookOpen} title={words.none} hint={words.hint} />}>
        {(runbooks) => (
          <DataTable
            label={words.runbooks}
            items={runbooks}
            columns={[
              [words.name, ({ name }) => name],
              [words.description, ({ description }) => description],
              [words.version, ({ version }) => version],
              [words.savedBy, ({ savedByName }) => savedByName],
            ]}
            actions={(runbook) => <Actions runbook={runbook} mayPost={mayPost} />}
          />
        )}
      </Loaded>
    </Page>
  );
}

function Actions({ runbook, mayPost }: { runbook: Runbook; mayPost: boolean }): ReactNode {
  const { id, name } = runbook;
  const dialogs = useDialogs();
  return (
    <>
      {mayPost && <DialogButton label={words.run} dialog={(props) => <RunRunbookDialog {...props} name={name} />} />}
      <ActionsMenu of={name}>
        <Menu.Item onClick={() => dialogs.open((props) => <Versions {...props} latest={runbook} />)}>
          {words.versions}
        </Menu.Item>
        {mayPost && (
          <>
            <Menu.Item onClick={() => dialogs.open((props) => <SaveRunbookDialog {...props} base={runbook} />)}>
              {words.edit}
            </Menu.Item>
            <DeleteItem
              name={name}
              consequence={words.deletion}
              action={() => api.runbooks.deleteRunbook({ runbook: id })}
            />
          </>
        )}
      </ActionsMenu>
    </>
  );
}

function Versions({ latest, onClose }: DialogProps & { latest: Runbook }): ReactNode {
  const [version, setVersion] = useInputState(String(latest.version));
  const query = useQuery({
    queryKey: ['runbooks', latest.id, version],
    queryFn: async () => (await api.runbooks.getRunbook({ runbook: latest.id, version: Number(version) })).runbook,
  });
  const versions = Array.from({ length: latest.version }, (_, back) => String(latest.version - back));
  return (
    <Modal opened title={latest.name} size="lg" onClose={onClose}>
      <Stack>
        <NativeSelect label={words.version} data={versions} value={version} onChange={setVersion} />
        <Loaded query={query}>
          {({ savedByName, saveTime, file }) => (
            <>
              <Text size="sm" c="dimmed">
                {savedByName} ·{' '}
                <Time
                  value={saveTime}
                  format={(time) => time.toLocaleString(language, { dateStyle: 'medium', timeStyle: 'short' })}
                />
              </Text>
              <CodeBlock text={file.replaceAll('\r\n', '\n')} />
            </>
          )}
        </Loaded>
      </Stack>
    </Modal>
  );
}
