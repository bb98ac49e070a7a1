import { Button, Skeleton, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { common } from '../i18n/common.ts';
import { ErrorCallout } from './Callout.tsx';

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: unknown; refetch(): unknown };
  /** Shown in place of an empty list. */
  empty?: ReactNode;
  children: (data: Data) => ReactNode;
}

/** The loading, failed and empty states of a query. Data that was once fetched stays up through a later failure. */
export function Loaded<Data>({ query, empty, children }: LoadedProps<Data>): ReactNode {
  const { data, error } = query;
  if (data !== undefined) return empty !== undefined && Array.isArray(data) && !data.length ? empty : children(data);
  if (error) {
    return (
      <Stack align="center" p="xl" m="auto">
        <ErrorCallout error={error} />
        <Button variant="default" size="xs" onClick={() => query.refetch()}>
          {common.retry}
        </Button>
      </Stack>
    );
  }
  return (
    <Stack role="status" aria-label={common.loading} aria-busy gap="sm" p="lg" flex={1}>
      {['45%', '80%', '65%'].map((width) => (
        <Skeleton key={width} height={14} width={width} maw={560} />
      ))}
    </Stack>
  );
}
