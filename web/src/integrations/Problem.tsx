import { Text } from '@mantine/core';
import type { ReactNode } from 'react';

export function Problem({ children }: { children: string }): ReactNode {
  if (!children) return null;
  return (
    <Text size="xs" c="var(--bad)" maw={360} className="typed">
      {children}
    </Text>
  );
}
