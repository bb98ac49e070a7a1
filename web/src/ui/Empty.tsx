import { Stack, Text } from '@mantine/core';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  hint?: string;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, hint, children }: EmptyProps): ReactNode {
  return (
    <Stack align="center" gap={6} py={48} px="md" m="auto" maw={420} ta="center">
      <Icon size={28} color="var(--muted)" />
      <Text fw={600} mt={4}>
        {title}
      </Text>
      {hint && (
        <Text size="sm" c="dimmed" mb={8}>
          {hint}
        </Text>
      )}
      {children}
    </Stack>
  );
}
