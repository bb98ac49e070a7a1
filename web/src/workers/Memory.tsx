import { Group, Text, Textarea } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { Note } from '@nythronix/proto/memory';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { usePages } from '../api/usePages.ts';
import { ChannelLink } from '../chat/ChannelLink.tsx';
import { common } from '../i18n/common.ts';
import { useHasRole } from '../session/self.ts';
import { DialogButton } from '../ui/buttons.tsx';
import type { DialogProps } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Markdown } from '../ui/Markdown.tsx';
import { Nothing } from '../ui/Nothing.tsx';
import { Panel, Section } from '../ui/Page.tsx';
import { ShowMore } from '../ui/ShowMore.tsx';
import { Tag } from '../ui/Tag.tsx';
import { RelativeTime } from '../ui/Time.tsx';
import { words } from './words.ts';
import { Citations } from '../evidence/Citations.tsx';

export function Summaries({ workerId }: { workerId: string }): ReactNode {
  const pages = usePages(['summaries', workerId], 'summaries', (pageToken) =>
    api.memory.listSummaries({ workerId, pageToken }),
  );
  const written = { ...pages, data: pages.data?.filter(({ text }) => text) };
  return (
    <Section title={words.summaries} hint={words.summariesHint}>
      <Loaded query={written} empty={<Nothing>{words.noSummaries}</Nothing>}>
        {(summaries) =>
          summaries.map(({ id, kind, channelId, updateTime, text }) => (
            <Panel key={id}>
              <Source
                name={kind === 'SUMMARY_KIND_NOTEBOOK' ? words.notebook : words.channelSummary}
                channelId={channelId}
                time={updateTime}
              />
              <Markdown text={text} />
            </Panel>
          ))
        }
      </Loaded>
      <ShowMore of={pages} />
    </Section>
  );
}

export function Notes({ workerId }: { workerId: string }): ReactNode {
  const pages = usePages(['notes', workerId], 'notes', (pageToken) => api.memory.listNotes({ workerId, pageToken }));
  const mayCorrect = useHasRole('ROLE_OPERATOR');
  return (
    <Section title={words.notes} hint={words.notesHint}>
      <Loaded query={pages} empty={<Nothing>{words.noNotes}</Nothing>}>
        {(notes) =>
          notes.map((note) => (
            <Panel key={note.id}>
              <Group wrap="nowrap" justify="space-between" align="flex-start">
                <div>
                  <Source name={note.author?.name} channelId={note.channelId} time={note.time} />
                  <Text className="typed" td={note.supersededById ? 'line-through' : undefined}>
                    {note.text}
                  </Text>
                  <Citations citations={note.citations} />
                </div>
                <div>
                  {note.supersededById && <Tag>{words.superseded}</Tag>}
                  {!note.supersededById && mayCorrect && (
                    <DialogButton label={words.correct} dialog={(props) => <Correction {...props} note={note} />} />
                  )}
                </div>
              </Group>
            </Panel>
          ))
        }
      </Loaded>
      <ShowMore of={pages} />
    </Section>
  );
}

function Source({ name, channelId, time }: { name?: string; channelId: string; time?: Date }): ReactNode {
  return (
    <Group gap={8} fz="xs" c="dimmed" mb={4}>
      <b>{name}</b>
      {channelId && <ChannelLink channelId={channelId} time={time} />}
      <RelativeTime value={time} />
    </Group>
  );
}

function Correction({ note, ...dialog }: DialogProps & { note: Note }): ReactNode {
  const [text, setText] = useInputState(note.text);
  return (
    <FormDialog
      {...dialog}
      title={words.correct}
      submitLabel={common.save}
      submit={(requestId) => api.memory.supersedeNote({ requestId, noteId: note.id, text })}
    >
      <Textarea label={words.note} value={text} onChange={setText} autosize minRows={3} required data-autofocus />
    </FormDialog>
  );
}
