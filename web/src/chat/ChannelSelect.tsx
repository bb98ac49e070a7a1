import { NativeSelect, type NativeSelectProps } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { channelsQuery } from '../api/queries.ts';
import { common } from '../i18n/common.ts';

interface ChannelSelectProps extends NativeSelectProps {
  noneLabel?: string;
  /** For looking back. Nothing new can be pointed at an archived channel. */
  includeArchived?: boolean;
}

export function ChannelSelect({ noneLabel = '', includeArchived, ...select }: ChannelSelectProps): ReactNode {
  const channels = useQuery(channelsQuery).data ?? [];
  const choices = channels
    .filter(({ archived }) => includeArchived || !archived)
    .map(({ id, name }) => ({ value: id, label: `#${name}` }));
  return <NativeSelect label={common.channel} data={[{ value: '', label: noneLabel }, ...choices]} {...select} />;
}
