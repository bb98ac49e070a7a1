import { Anchor, Modal, Stack, Text } from '@mantine/core';
import { linesOf, outputOf } from '@nythronix/kit/common/outputLines';
import type { Citation } from '@nythronix/proto/chat';
import { Execution } from '@nythronix/proto/exec';
import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import { type ReactNode, useMemo, useState } from 'react';
import { api } from '../api/api.ts';
import { ExecutionOutput } from '../executions/ExecutionOutput.tsx';
import { formatMoment } from '../i18n/format.ts';
import { routes } from '../routes.ts';
import { Callout } from '../ui/Callout.tsx';
import { CodeBlock } from '../ui/CodeBlock.tsx';
import type { DialogProps } from '../ui/dialogs.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Revealed } from '../ui/Revealed.tsx';
import { Time } from '../ui/Time.tsx';
import classes from './evidence.module.css';
import { words } from './words.ts';

const LINES_AT_ONCE = 200;

export function CitedOutput({ citation, onClose }: DialogProps & { citation: Citation }): ReactNode {
  const { executionId, machineName, time, channelId, sequence, line } = citation;
  const query = useQuery({
    queryKey: ['cited', executionId],
    queryFn: async () => (await api.exec.getExecution({ executionId })).execution ?? Execution.create(),
    gcTime: 0,
  });
  return (
    <Modal opened title={words.evidence} size="xl" onClose={onClose}>
      <Stack gap="xs">
        <Text size="sm">
          {machineName} · <Time value={time} format={formatMoment} /> ·{' '}
          <Anchor
            component={Link}
            href={routes.channel(channelId, sequence)}
            prefetch={false}
            inherit
            onClick={onClose}
          >
            {words.inChannel}
          </Anchor>
        </Text>
        <Loaded query={query}>
          {(execution) => (
            <>
              <CodeBlock text={execution.command || citation.command} />
              <Lines execution={execution} cited={line} />
            </>
          )}
        </Loaded>
      </Stack>
    </Modal>
  );
}

function showLine(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'center' });
}

function Lines({ execution, cited }: { execution: Execution; cited: number }): ReactNode {
  const { outcome } = execution;
  const lines = useMemo(() => (outcome ? linesOf(outputOf(outcome)) : []), [outcome]);
  const [before, setBefore] = useState(LINES_AT_ONCE);
  const [after, setAfter] = useState(LINES_AT_ONCE);
  if (cited === 0 || lines.length === 0) return <ExecutionOutput execution={execution} />;
  if (cited > lines.length) {
    return (
      <>
        <Callout tone="warn">{words.noSuchLine(cited)}</Callout>
        <ExecutionOutput execution={execution} />
      </>
    );
  }
  const start = Math.max(0, cited - 1 - before);
  return (
    <div className={`mono ${classes.lines}`} role="region" aria-label={words.output} tabIndex={0}>
      {start > 0 && (
        <Anchor component="button" size="xs" p={6} onClick={() => setBefore(before + LINES_AT_ONCE)}>
          {words.earlier}
        </Anchor>
      )}
      {lines.slice(start, cited + after).map((text, index) => {
        const number = start + index + 1;
        const isCited = number === cited;
        return (
          <div
            key={number}
            className={classes.line}
            aria-current={isCited || undefined}
            ref={isCited ? showLine : null}
          >
            <span>{number}</span>
            <span>
              <Revealed text={text.trimEnd()} />
            </span>
          </div>
        );
      })}
      {cited + after < lines.length && (
        <Anchor component="button" size="xs" p={6} onClick={() => setAfter(after + LINES_AT_ONCE)}>
          {words.later}
        </Anchor>
      )}
    </div>
  );
}
