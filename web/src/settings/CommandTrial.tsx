import { Group, Select, Stack, Textarea } from '@mantine/core';
import { useDebouncedValue, useInputState } from '@mantine/hooks';
import { Approval, type Verdict } from '@nythronix/proto/approval';
import type { PreviewCommandResponse } from '@nythronix/proto/exec';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api } from '../api/api.ts';
import { machinesQuery } from '../api/queries.ts';
import { worded } from '../i18n/worded.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { words as settingsWords, verdictWords } from './words.ts';
import { Callout, ErrorCallout } from '../ui/Callout.tsx';
import { Fact, Facts } from '../ui/Facts.tsx';
import { Panel } from '../ui/Page.tsx';
import { Tag, Tags, type Tone } from '../ui/Tag.tsx';
import { Approvers, Targets } from '../approvals/CardFacts.tsx';
import { Explanation } from '../approvals/Explanation.tsx';
import { MachineWarnings } from '../approvals/MachineWarnings.tsx';
import { words } from '../approvals/words.ts';

export const VERDICT_TONES: Partial<Record<Verdict, Tone>> = {
  VERDICT_AUTO: 'good',
  VERDICT_APPROVAL: 'warn',
  VERDICT_DENIED: 'bad',
};

/** "Try a command": what would become of it on a machine, in the words of its card. */
export function CommandTrial(): ReactNode {
  const [typed, setTyped] = useInputState('');
  const [command] = useDebouncedValue(typed.trim(), 200);
  const [machineId, setMachineId] = useState<string | null>(null);
  const machines = useQuery(machinesQuery).data ?? [];
  const { data: preview, error } = useQuery({
    queryKey: ['trial', command, machineId],
    queryFn: () => api.exec.previewCommand({ command, machine: machineId ?? '' }),
    meta: { follows: ['policy', 'machines'] },
    enabled: command !== '',
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <Textarea
        classNames={{ input: 'mono' }}
        spellCheck={false}
        autoCapitalize="none"
        autosize
        aria-label={settingsWords.tryCommand}
        placeholder="ps aux | grep postgres"
        value={typed}
        onChange={setTyped}
      />
      <Select
        label={words.tryMachine}
        description={words.tryMachineHint}
        data={machines.map(({ id, name }) => ({ value: id, label: name }))}
        value={machineId}
        onChange={setMachineId}
        searchable
        limit={50}
        maw={440}
      />
      <ErrorCallout error={error} />
      <div role="status">{command && preview && !error && <Preview preview={preview} />}</div>
    </>
  );
}

function Preview({ preview }: { preview: PreviewCommandResponse }): ReactNode {
  const { classification, categories, targets, twoPerson, refusal } = preview;
  if (!classification) return null;
  const makesCard = classification.verdict === 'VERDICT_APPROVAL' && !refusal;
  return (
    <Panel>
      <Stack gap={10}>
        <Group gap={6}>
          <Tag tone={VERDICT_TONES[classification.verdict]}>{wordFor(verdictWords, classification.verdict)}</Tag>
          <Tags names={categories} />
        </Group>
        {refusal && <Callout tone="bad">{worded(refusal)}</Callout>}
        {makesCard && (
          <Facts>
            <Fact label={words.willRunOn}>{targets.length > 0 && <Targets of={preview} />}</Fact>
            <Fact label={words.whoCanApprove}>
              <Approvers approval={Approval.create({ categories, twoPerson })} />
            </Fact>
          </Facts>
        )}
        {makesCard && twoPerson && <Callout tone="accent">{words.twoPerson(0)}</Callout>}
        {makesCard && classification.opaque && <Callout tone="warn">{words.opaque}</Callout>}
        <MachineWarnings targets={targets} />
      </Stack>
      <Explanation classification={classification} />
    </Panel>
  );
}
