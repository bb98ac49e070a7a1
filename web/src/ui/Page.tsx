import { Group, Stack, Text, Title } from '@mantine/core';
import { ChevronRight } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { MenuButton } from '../shell/MenuButton.tsx';
import { usePageTitle } from '../shell/usePageTitle.ts';
import classes from './ui.module.css';

interface PageHeaderProps {
  title: string;
  parent?: { href: string; label: string };
  children?: ReactNode;
}

export function PageHeader({ title, parent, children }: PageHeaderProps): ReactNode {
  usePageTitle(title);
  return (
    <header className={classes.header}>
      <MenuButton />
      {parent && (
        <Link href={parent.href} prefetch={false} className={classes.parent}>
          {parent.label} <ChevronRight size={14} />
        </Link>
      )}
      <h1>{title}</h1>
      {children}
    </header>
  );
}

interface PageProps extends PageHeaderProps {
  actions?: ReactNode;
  maxWidth?: number;
  children: ReactNode;
}

export function Page({ title, parent, actions, maxWidth = 1080, children }: PageProps): ReactNode {
  return (
    <>
      <PageHeader title={title} parent={parent}>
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

export function Panel({ children }: { children: ReactNode }): ReactNode {
  return <div className={classes.panel}>{children}</div>;
}
