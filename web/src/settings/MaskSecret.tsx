import { Progress, Stack, Text, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { Masking } from '@nythronix/proto/memory';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { defineWords } from '../i18n/defineWords.ts';
import { formatCount, formatMoment } from '../i18n/format.ts';
import { DialogButton } from '../ui/buttons.tsx';
import { Callout, ErrorCallout } from '../ui/Callout.tsx';
import type { DialogProps } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { Section } from '../ui/Page.tsx';
import { Time } from '../ui/Time.tsx';
import { words } from './words.ts';

const SHOWN = 3;

const outcomes = defineWords({
  running: [
    (searched: string, places: string) => `Masking… Records searched: ${searched}. Places so far: ${places}.`,
    (searched: string, places: string) => `Скрываем… Просмотрено записей: ${searched}. Найдено мест: ${places}.`,
  ],
  masked: [(places: string) => `Masked. Places: ${places}.`, (places: string) => `Скрыто. Мест: ${places}.`],
  notFound: [
    'Not found, so nothing was masked. Check the text: letter case matters.',
    'Не найдено, ничего не скрыто. Проверьте текст: регистр букв важен.',
  ],
  failed: [
    "It stopped, because the server's secret changed. Mask it again.",
    'Прервано: сменился секрет сервера. Повторите.',
  ],
});

export function MaskSecret(): ReactNode {
  const { data, error } = useQuery({ queryKey: ['maskings'], queryFn: () => api.memory.listMaskings({}) });
  return (
    <Section title={words.maskSecret} hint={words.maskHint}>
      <div>
        <DialogButton label={words.maskSecret} dialog={(props) => <MaskDialog {...props} />} />
      </div>
      <ErrorCallout error={error} />
      {data?.maskings.slice(0, SHOWN).map((masking) => (
        <MaskingState key={masking.id} of={masking} />
      ))}
    </Section>
  );
}

function MaskingState({ of: masking }: { of: Masking }): ReactNode {
  const { state, placeCount, searchedCount, partsDone, partCount, createTime } = masking;
  const time = <Time value={createTime} format={formatMoment} />;
  if (state === 'MASKING_STATE_RUNNING') {
    return (
      <Stack gap={4}>
        <Callout role="status">
          {time} · {outcomes.running(formatCount(searchedCount), formatCount(placeCount))}
        </Callout>
        <Progress aria-label={words.maskSecret} value={(100 * partsDone) / partCount} animated />
      </Stack>
    );
  }
  const isMasked = state === 'MASKING_STATE_FINISHED' && placeCount > 0;
  const otherwise = state === 'MASKING_STATE_FAILED' ? outcomes.failed : outcomes.notFound;
  return (
    <Callout role="status" tone={isMasked ? 'good' : 'warn'}>
      {time} · {isMasked ? outcomes.masked(formatCount(placeCount)) : otherwise}
    </Callout>
  );
}

function MaskDialog(dialog: DialogProps): ReactNode {
  const [text, setText] = useInputState('');
  return (
    <FormDialog
      {...dialog}
      title={words.maskSecret}
      submitLabel={words.mask}
      submit={() => api.memory.maskSecret({ text, background: true })}
      isDangerous
    >
      <Text size="sm">{words.maskHint}</Text>
      <TextInput
        label={words.secret}
        autoComplete="off"
        spellCheck={false}
        minLength={6}
        value={text}
        onChange={setText}
        required
        data-autofocus
      />
    </FormDialog>
  );
}
