import { NativeSelect, type NativeSelectProps } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { presetsQuery } from '../api/queries.ts';

export function PresetSelect({ noneLabel, ...select }: NativeSelectProps & { noneLabel: string }): ReactNode {
  const choices = useQuery(presetsQuery).data?.map(({ id, name }) => ({ value: id, label: name })) ?? [];
  return <NativeSelect data={[{ value: '', label: noneLabel }, ...choices]} {...select} />;
}
