import { Group, Textarea } from '@mantine/core';
import { useDebouncedValue, useInputState } from '@mantine/hooks';
import type { Verdict } from '@nythronix/proto/approval';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { Explanation } from '../approvals/Explanation.tsx';
import { wordFor } from '../i18n/wordFor.ts';
import { AS_CODE } from '../ui/asCode.ts';
import { ErrorCallout } from '../ui/Callout.tsx';
import { Panel } from '../ui/Page.tsx';
import { Tag, Tags, type Tone } from '../ui/Tag.tsx';
import { verdictWords, words } from './words.ts';

const TONES: Partial<Record<Verdict, Tone>> = { VERDICT_AUTO: 'good', VERDICT_APPROVAL: 'warn', VERDICT_DENIED: 'bad' };

export function CommandTrial(): ReactNode {
  const [typed, setTyped] = useInputState('');
  const [command] = useDebouncedValue(typed.trim(), 200);
  const { data: classification, error } = useQuery({
    queryKey: ['classification', command],
    queryFn: async () => (await api.policy.checkCommands({ commands: [command] })).classifications[0],
    meta: { follows: ['policy', 'machines'] },
    enabled: command !== '',
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <Textarea
        {...AS_CODE}
        aria-label={words.tryCommand}
        placeholder="ps aux | grep postgres"
        value={typed}
        onChange={setTyped}
      />
      <ErrorCallout error={error} />
      <div role="status">
        {command && classification && (
          <Panel>
            <Group gap={6}>
              <Tag tone={TONES[classification.verdict]}>{wordFor(verdictWords, classification.verdict)}</Tag>
              <Tags names={classification.categories} />
            </Group>
            <Explanation classification={classification} />
          </Panel>
        )}
      </div>
    </>
  );
}
