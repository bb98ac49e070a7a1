import { Menu, Text, Textarea, TextInput } from '@mantine/core';
import { Preset } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { presetsQuery } from '../api/queries.ts';
import { useLatest } from '../api/useLatest.ts';
import { common } from '../i18n/common.ts';
import { useHasRole } from '../session/self.ts';
import { ActionsMenu, DeleteItem } from '../ui/ActionsMenu.tsx';
import { DialogButton } from '../ui/buttons.tsx';
import { DataTable } from '../ui/DataTable.tsx';
import { type DialogProps, useDialogs } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Named } from '../ui/Named.tsx';
import { Section } from '../ui/Page.tsx';
import { Tags } from '../ui/Tag.tsx';
import { AS_WORDS } from '../ui/textForms.ts';
import { useEdit } from '../ui/useEdit.ts';
import { words } from './words.ts';

export function PresetSettings(): ReactNode {
  const presets = useQuery(presetsQuery);
  const isAdmin = useHasRole('ROLE_ADMIN');
  const creation = (
    <DialogButton
      label={common.create}
      isPrimary
      dialog={(props) => <PresetDialog {...props} preset={Preset.create()} />}
    />
  );
  return (
    <Section title={words.presets} hint={words.presetsHint} action={isAdmin && creation}>
      <Loaded query={presets}>
        {(items) => (
          <DataTable
            label={words.presets}
            items={items}
            columns={[
              [common.name, ({ name, builtIn }) => <Named name={name} detail={builtIn && words.builtIn} />],
              [
                words.instructions,
                ({ instructions }) => (
                  <Text size="sm" c="dimmed" lineClamp={2} maw={480}>
                    {instructions}
                  </Text>
                ),
              ],
              [words.mcpServers, ({ mcpServers }) => <Tags names={mcpServers} />],
            ]}
            actions={isAdmin ? (preset) => <PresetActions preset={preset} /> : undefined}
          />
        )}
      </Loaded>
    </Section>
  );
}

function PresetActions({ preset }: { preset: Preset }): ReactNode {
  const dialogs = useDialogs();
  const edit = (edited: Preset): void => dialogs.open((props) => <PresetDialog {...props} preset={edited} />);
  const remove = (): Promise<unknown> => api.workers.deletePreset({ presetId: preset.id });
  return (
    <ActionsMenu of={preset.name}>
      {!preset.builtIn && <Menu.Item onClick={() => edit(preset)}>{common.edit}</Menu.Item>}
      <Menu.Item onClick={() => edit({ ...preset, id: '', name: '' })}>{words.duplicate}</Menu.Item>
      {!preset.builtIn && <DeleteItem name={preset.name} consequence={words.deletePreset} action={remove} />}
    </ActionsMenu>
  );
}

function PresetDialog({ preset, ...dialog }: DialogProps & { preset: Preset }): ReactNode {
  const { id, name } = preset;
  const editor = useEdit(useLatest(presetsQuery, preset), {
    name: { label: common.name },
    instructions: { label: words.instructions },
    mcpServers: { label: words.mcpServers, text: AS_WORDS },
  });

  function save(requestId: string): Promise<unknown> {
    if (!id) return api.workers.savePreset({ requestId, preset: editor.values() });
    return editor.save((changes, edit) => api.workers.savePreset({ requestId, preset: { id, ...changes }, edit }));
  }

  return (
    <FormDialog
      {...dialog}
      title={name || words.newPreset}
      size="lg"
      submitLabel={id ? common.save : common.create}
      submit={save}
      edit={editor}
    >
      <TextInput required data-autofocus {...editor.input('name')} />
      <Textarea autosize minRows={6} maxRows={16} {...editor.input('instructions')} />
      <TextInput description={words.mcpServersHint} {...editor.input('mcpServers')} />
    </FormDialog>
  );
}
