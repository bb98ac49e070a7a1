import { Button } from '@mantine/core';
import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { common } from '../i18n/common.ts';

export function ShowMore({ of: pages }: { of: UseInfiniteQueryResult }): ReactNode {
  if (!pages.hasNextPage) return null;
  return (
    <Button
      variant="default"
      size="xs"
      mx="auto"
      loading={pages.isFetchingNextPage}
      onClick={() => void pages.fetchNextPage()}
    >
      {common.showMore}
    </Button>
  );
}
