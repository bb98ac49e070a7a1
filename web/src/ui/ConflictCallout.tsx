import { Button, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Callout } from './Callout.tsx';
import { words } from './words.ts';

/** A field that was changed here and, meanwhile, by someone else. */
export interface Conflict {
  field: string;
  label: string;
  before: string | string[];
  now: string | string[];
  keepMine: () => void;
  takeTheirs: () => void;
}

export function ConflictCallout({ of: conflict }: { of: Conflict }): ReactNode {
  return (
    <Callout tone="warn" role="alert">
      {words.changedMeanwhile(conflict.label)}
      <Text size="sm" className="typed" my={6} mah={200} style={{ overflowY: 'auto', whiteSpace: 'pre-wrap' }}>
        {changeText(conflict)}
      </Text>
      <Group gap="xs">
        <Button size="xs" variant="default" onClick={conflict.takeTheirs}>
          {words.takeTheirs}
        </Button>
        <Button size="xs" variant="default" onClick={conflict.keepMine}>
          {words.keepMine}
        </Button>
      </Group>
    </Callout>
  );
}

function changeText({ before, now }: Conflict): string {
  if (typeof before === 'string' || typeof now === 'string')
    return [before, now].map((value) => value || words.empty).join(' → ');
  return [
    ...before.filter((entry) => !now.includes(entry)).map((entry) => `− ${entry}`),
    ...now.filter((entry) => !before.includes(entry)).map((entry) => `+ ${entry}`),
  ].join('\n');
}
