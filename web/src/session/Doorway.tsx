import { Anchor, Center, Paper, Stack, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { language, switchLanguage } from '../i18n/language.ts';

/** The frame of the pages that need no session. */
export function Doorway({ title, children }: { title: string; children: ReactNode }): ReactNode {
  useDocumentTitle(title);
  const other = language === 'en' ? 'ru' : 'en';
  return (
    <Center component="main" mih="100dvh" p="md">
      <Stack w={380} maw="100%" align="center" gap="lg" pb={48}>
        <img src="/icon.svg" alt="" width={44} height={44} />
        <Title order={1} fz="xl" ta="center">
          {title}
        </Title>
        <Paper w="100%" p={24} radius={12} shadow="xs" bd="1px solid var(--line)">
          <Stack>{children}</Stack>
        </Paper>
        <Anchor component="button" size="sm" c="dimmed" lang={other} onClick={() => switchLanguage(other)}>
          {other === 'ru' ? 'Русский' : 'English'}
        </Anchor>
      </Stack>
    </Center>
  );
}
