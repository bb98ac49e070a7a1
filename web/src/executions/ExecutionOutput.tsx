import { Anchor, Button, Group, Text } from '@mantine/core';
import type { Execution, GuardStep, Outcome } from '@nythronix/proto/exec';
import { queryOptions, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api } from '../api/api.ts';
import { queryClient } from '../api/queryClient.ts';
import { toastError } from '../api/useAction.ts';
import { formatBytes } from '../i18n/format.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { RecordedMetrics } from '../machines/history/RecordedMetrics.tsx';
import { StepResults } from '../plans/StepResults.tsx';
import { useHasRole } from '../session/self.ts';
import { Callout, ErrorCallout } from '../ui/Callout.tsx';
import { useDialogs } from '../ui/dialogs.tsx';
import { download } from '../ui/download.ts';
import { Tag } from '../ui/Tag.tsx';
import { useLiveOutput } from './liveOutput.ts';
import { Terminal } from './Terminal.tsx';
import { explanationOf, isUnderWay, toneOf } from './verdicts.ts';
import { guardStepWords, words } from './words.ts';

const decoder = new TextDecoder();

export function ExecutionOutput({ execution }: { execution: Execution }): ReactNode {
  const { outcome } = execution;
  const explanation = explanationOf(execution);
  if (isUnderWay(execution)) return <RunningOutput executionId={execution.id} />;
  return (
    <>
      {explanation && <Callout tone={toneOf(execution) === 'bad' ? 'bad' : 'warn'}>{explanation}</Callout>}
      {outcome && <StepResults steps={outcome.steps} />}
      {outcome && <FinalOutput execution={execution} outcome={outcome} />}
      {outcome?.guardSteps.map((step, index) => (
        <GuardStepResult key={index} step={step} />
      ))}
    </>
  );
}

function RunningOutput({ executionId }: { executionId: string }): ReactNode {
  const text = useLiveOutput(executionId)?.text;
  const mayCancel = useHasRole('ROLE_OPERATOR');
  const dialogs = useDialogs();
  const cancel = (): void =>
    dialogs.confirm({
      title: words.cancelCommand,
      consequence: words.cancelConsequence,
      label: words.cancelCommand,
      action: () => api.exec.cancelExecution({ executionId }),
    });
  return (
    <>
      {text && <Terminal stdout={text} isLive />}
      {mayCancel && (
        <Button variant="default" size="compact-xs" mr="auto" onClick={cancel}>
          {words.cancelCommand}
        </Button>
      )}
    </>
  );
}

function FinalOutput({ execution, outcome }: { execution: Execution; outcome: Outcome }): ReactNode {
  const secret = useLiveOutput(execution.id)?.privateExecution?.outcome;
  if (secret) {
    return (
      <>
        <Callout tone="warn">{words.privateOutput}</Callout>
        <Terminal stdout={decoder.decode(secret.stdout)} stderr={decoder.decode(secret.stderr)} />
      </>
    );
  }
  if (execution.outputWithheld) return <Note>{words.withheld(formatBytes(outcome.outputBytes))}</Note>;
  if (execution.outputExpired) return <Note>{words.expired}</Note>;
  if (outcome.outputBytes === 0 && keptBytes(outcome) === 0) return <Note>{words.noOutput}</Note>;
  return <StoredOutput execution={execution} excerpt={outcome} />;
}

/** A message carries only part of the output, and a list none; the rest is fetched when it is wanted. */
function StoredOutput({ execution, excerpt }: { execution: Execution; excerpt: Outcome }): ReactNode {
  const [wantsAll, setWantsAll] = useState(keptBytes(excerpt) === 0);
  const wholeQuery = queryOptions({
    queryKey: ['output', execution.id],
    queryFn: async () => (await api.exec.getExecution({ executionId: execution.id })).execution?.outcome ?? excerpt,
    staleTime: 'static',
    gcTime: 30_000,
  });
  const whole = useQuery({ ...wholeQuery, enabled: wantsAll });
  const shown = whole.data ?? excerpt;
  const size = formatBytes(shown.outputBytes);

  async function save(): Promise<void> {
    const { stdout, stderr } = await queryClient.fetchQuery(wholeQuery);
    download(`${execution.machineName || 'skill'}-${execution.id}.log`, [stdout.slice(), stderr.slice()]);
  }

  if (execution.survey?.kind === 'SURVEY_KIND_METRICS' && keptBytes(shown) > 0)
    return <RecordedMetrics survey={execution.survey} output={decoder.decode(shown.stdout)} />;
  return (
    <>
      <Terminal
        stdout={decoder.decode(shown.stdout)}
        stderr={decoder.decode(shown.stderr)}
        onDownload={() => void save().catch(toastError)}
      />
      {!wantsAll && shown.truncated && (
        <Anchor component="button" size="xs" mr="auto" onClick={() => setWantsAll(true)}>
          {words.showAll(size)}
        </Anchor>
      )}
      {whole.data?.truncated && <Note>{words.truncated(size)}</Note>}
      <ErrorCallout error={whole.error} />
    </>
  );
}

function GuardStepResult({ step }: { step: GuardStep }): ReactNode {
  return (
    <>
      <Group gap="xs">
        <Text size="sm">{wordFor(guardStepWords, step.kind)}</Text>
        <Tag tone={step.passed ? 'good' : 'bad'}>{step.passed ? words.passed : words.failed}</Tag>
        {step.attempts > 1 && <Note>{words.attempts(step.attempts)}</Note>}
      </Group>
      {step.output && <Terminal stdout={step.output} />}
    </>
  );
}

function Note({ children }: { children: string }): ReactNode {
  return (
    <Text size="xs" c="dimmed">
      {children}
    </Text>
  );
}

function keptBytes({ stdout, stderr }: Outcome): number {
  return stdout.length + stderr.length;
}
