import { Group, Stack, Text } from '@mantine/core';
import type { Judgement, ReplayPolicyResponse } from '@nythronix/proto/approval';
import type { ReactNode } from 'react';
import { wordFor } from '../i18n/wordFor.ts';
import { CodeBlock } from '../ui/CodeBlock.tsx';
import { Tag } from '../ui/Tag.tsx';
import { VERDICT_TONES } from './CommandTrial.tsx';
import { replayWords, verdictWords } from './words.ts';

/** The past commands that an edit of the policy would judge differently. */
export function Replay({ of: replay }: { of: ReplayPolicyResponse }): ReactNode {
  const { changes, changedCommands, replayedCommands, partial } = replay;
  return (
    <Stack gap="sm">
      <Text size="sm">
        {replayWords.changed(changedCommands, replayedCommands)} {partial && replayWords.partial}
      </Text>
      <Stack gap="sm" mah="45vh" style={{ overflowY: 'auto' }}>
        {changes.map(({ command, count, before, after }) => (
          <Stack key={command} gap={4}>
            <Group gap={6}>
              <Judged as={before} />→<Judged as={after} />
              <Text size="xs" c="dimmed">
                ×{count}
              </Text>
            </Group>
            <CodeBlock text={command} />
          </Stack>
        ))}
      </Stack>
      {changedCommands > changes.length && <Text size="sm">{replayWords.more(changedCommands - changes.length)}</Text>}
    </Stack>
  );
}

function Judged({ as: judgement }: { as?: Judgement }): ReactNode {
  if (!judgement) return null;
  const { verdict, categories, twoPerson } = judgement;
  const needs = [...categories, ...(twoPerson ? [replayWords.twoPeople] : [])].join(', ');
  return (
    <Tag tone={VERDICT_TONES[verdict]}>
      {wordFor(verdictWords, verdict)}
      {needs && `: ${needs}`}
    </Tag>
  );
}
