import { Group, Stack, Text } from '@mantine/core';
import type { Classification } from '@nythronix/proto/approval';
import type { ReactNode } from 'react';
import { worded } from '../i18n/worded.ts';
import { Revealed } from '../ui/Revealed.tsx';
import { Sentence } from '../ui/Sentence.tsx';
import { Tag, Tags } from '../ui/Tag.tsx';
import { words } from './words.ts';

/** The policy's grounds, stage by stage. */
export function Explanation({
  classification: { stages, reason, reasonPhrase },
}: {
  classification: Classification;
}): ReactNode {
  const isReasonRepeated = stages.some((stage) => stage.reason && reason.includes(stage.reason));
  return (
    <Stack gap={8} mt={8} style={{ overflowWrap: 'anywhere' }}>
      {!isReasonRepeated && (
        <Text size="sm">
          <Sentence text={worded(reasonPhrase, reason)} />
        </Text>
      )}
      {stages.map((stage, index) => (
        <div key={index}>
          <Group gap={8}>
            {stage.isRead ? <Tag tone="good">{words.read}</Tag> : <Tags tone="warn" names={stage.categories} />}
            <Text component="code" fz={12.5}>
              <Revealed text={stage.text} />
            </Text>
          </Group>
          <Text size="xs" c="dimmed" mt={2}>
            <Sentence text={worded(stage.reasonPhrase, stage.reason)} />
          </Text>
        </div>
      ))}
    </Stack>
  );
}
