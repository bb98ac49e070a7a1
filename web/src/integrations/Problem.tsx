import { Text } from '@mantine/core';
import type { Notifier } from '@nythronix/proto/chat';
import type { ReactNode } from 'react';
import { worded } from '../i18n/worded.ts';

export function Problem({ of }: { of: Pick<Notifier, 'problem' | 'problemPhrase'> }): ReactNode {
  const text = worded(of.problemPhrase, of.problem);
  if (!text) return null;
  return (
    <Text size="xs" c="var(--bad)" maw={360} className="typed">
      {text}
    </Text>
  );
}
