'use client';

import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { Doorway } from '../session/Doorway.tsx';
import { words } from './words.ts';

export function NotFoundPage(): ReactNode {
  return (
    <Doorway title={words.notFound}>
      <Button component="a" href="/">
        {words.toChat}
      </Button>
    </Doorway>
  );
}
