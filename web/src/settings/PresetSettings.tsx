import { Menu, Text, Textarea, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { Preset } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { presetsQuery } from '../api/queries.ts';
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
  const { id, name, instructions } = preset;
  const form = useForm({ initialValues: { name, instructions, servers: preset.mcpServers.join(', ') } });

  function save(requestId: string): Promise<unknown> {
    const { servers, ...texts } = form.values;
    const mcpServers = servers.split(/[\s,]+/).filter(Boolean);
    return api.workers.savePreset({ requestId, preset: { id, ...texts, mcpServers } });
  }

  return (
    <FormDialog
      {...dialog}
      title={name || words.newPreset}
      size="lg"
      submitLabel={id ? common.save : common.create}
      submit={save}
    >
      <TextInput label={common.name} required data-autofocus {...form.getInputProps('name')} />
      <Textarea label={words.instructions} autosize minRows={6} maxRows={16} {...form.getInputProps('instructions')} />
      <TextInput label={words.mcpServers} description={words.mcpServersHint} {...form.getInputProps('servers')} />
    </FormDialog>
  );
}
