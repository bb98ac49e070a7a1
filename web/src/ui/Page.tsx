import { Group, Stack, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { MenuButton } from '../shell/MenuButton.tsx';
import { usePageTitle } from '../shell/usePageTitle.ts';
import classes from './ui.module.css';

export function PageHeader({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  usePageTitle(title);
  return (
    <header className={classes.header}>
      <MenuButton />
      <h1>{title}</h1>
      {children}
    </header>
  );
}

interface PageProps {
  title: string;
  actions?: ReactNode;
  maxWidth?: number;
  children: ReactNode;
}

export function Page({ title, actions, maxWidth = 1080, children }: PageProps): ReactNode {
  return (
    <>
      <PageHeader title={title}>
        <Group gap="xs" ml="auto">
          {actions}
        </Group>
      </PageHeader>
      <div className={classes.scroller} tabIndex={0}>
        <Stack maw={maxWidth} mx="auto" gap="lg">
          {children}
        </Stack>
      </div>
    </>
  );
}

interface SectionProps {
  title: string;
  hint?: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, hint, action, children }: SectionProps): ReactNode {
  return (
    <Stack component="section" aria-label={title} gap="sm" mb="xs">
      <Group justify="space-between" align="flex-start" wrap="nowrap">
        <div>
          <Title order={2} fz="md">
            {title}
          </Title>
          {hint && (
            <Text size="sm" c="dimmed" mt={2}>
              {hint}
            </Text>
          )}
        </div>
        {action && <div>{action}</div>}
      </Group>
      {children}
    </Stack>
  );
}
