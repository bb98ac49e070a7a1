'use client';

import { Button } from '@mantine/core';
import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { common } from '../i18n/common.ts';
import { Empty } from '../ui/Empty.tsx';
import { Page } from '../ui/Page.tsx';
import { words } from './words.ts';

export function CrashPage({ error }: { error: Error }): ReactNode {
  return (
    <Page title="Nythronix">
      <Empty icon={CircleAlert} title={words.crashed} hint={error.message}>
        <Button onClick={() => location.reload()}>{common.retry}</Button>
      </Empty>
    </Page>
  );
}
