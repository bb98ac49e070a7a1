import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { common } from '../i18n/common.ts';

interface Pages {
  hasNextPage: boolean;
  isFetchingNextPage?: boolean;
  fetchNextPage(): unknown;
}

export function ShowMore({ of: pages }: { of: Pages }): ReactNode {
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
