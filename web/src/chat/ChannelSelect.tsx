import { NativeSelect, type NativeSelectProps } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { channelsQuery } from '../api/queries.ts';
import { common } from '../i18n/common.ts';

export function ChannelSelect({ noneLabel = '', ...select }: NativeSelectProps & { noneLabel?: string }): ReactNode {
  const channels = useQuery(channelsQuery).data ?? [];
  const choices = channels.map(({ id, name }) => ({ value: id, label: `#${name}` }));
  return <NativeSelect label={common.channel} data={[{ value: '', label: noneLabel }, ...choices]} {...select} />;
}
