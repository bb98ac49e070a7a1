'use client';

import { MantineProvider } from '@mantine/core';
import { useMounted } from '@mantine/hooks';
import { Notifications } from '@mantine/notifications';
import { QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, Suspense, useEffect } from 'react';
import { queryClient } from '../api/queryClient.ts';
import { language } from '../i18n/language.ts';
import { theme } from '../ui/theme.ts';

export function Providers({ children }: { children: ReactNode }): ReactNode {
  useEffect(() => {
    document.documentElement.lang = language;
  }, []);
  // The language, the theme and the session are known only in the browser, so the exported pages are blank.
  if (!useMounted()) return null;
  return (
    <MantineProvider theme={theme} defaultColorScheme="auto">
      <QueryClientProvider client={queryClient}>
        <Notifications position="top-right" autoClose={8000} />
        <Suspense>{children}</Suspense>
      </QueryClientProvider>
    </MantineProvider>
  );
}
