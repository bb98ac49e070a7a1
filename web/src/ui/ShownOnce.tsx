import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { common } from '../i18n/common.ts';
import { Callout } from './Callout.tsx';
import { CodeBlock } from './CodeBlock.tsx';

/** A secret that the server keeps only as a hash. */
export function ShownOnce({ advice, secret }: { advice: string; secret: string }): ReactNode {
  return (
    <>
      <Text size="sm">{advice}</Text>
      <CodeBlock text={secret} />
      <Callout tone="warn">{common.shownOnce}</Callout>
    </>
  );
}
