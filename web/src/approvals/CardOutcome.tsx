import { Anchor, Text } from '@mantine/core';
import type { Approval, Decision } from '@nythronix/proto/approval';
import type { Execution, FleetRun } from '@nythronix/proto/exec';
import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { POLL_MS } from '../api/queries.ts';
import { FleetResults } from '../executions/FleetResults.tsx';
import { Step, StepList } from '../executions/Step.tsx';
import { isUnderWay, verdictOf } from '../executions/verdictOf.ts';
import { formatClock } from '../i18n/format.ts';
import { routes } from '../routes.ts';
import { Loaded } from '../ui/Loaded.tsx';
import { Time } from '../ui/Time.tsx';
import { words } from './words.ts';

export interface Results {
  executions: Execution[];
  fleetRun?: FleetRun;
}

export function CardOutcome({ approval, results }: { approval: Approval; results?: Results }): ReactNode {
  const { state, decisions, supersededById, withdrawalReason } = approval;
  // An approval can be withdrawn after some of it has run.
  const mayHaveRun = state === 'APPROVAL_STATE_APPROVED' || state === 'APPROVAL_STATE_WITHDRAWN';
  return (
    <>
      {decisions.map((decision, index) => (
        <DecisionLine key={index} decision={decision} />
      ))}
      {withdrawalReason && <Text size="sm">{withdrawalReason}</Text>}
      {mayHaveRun && (results ? <WhatRan approval={approval} results={results} /> : <Fetched approval={approval} />)}
      {!mayHaveRun && state !== 'APPROVAL_STATE_PENDING' && <Aside>{words.nothingRan}</Aside>}
      {supersededById && (
        <Anchor component={Link} href={routes.approval(supersededById)} size="sm" mr="auto">
          {words.openNewCard}
        </Anchor>
      )}
    </>
  );
}

function DecisionLine({ decision: { approved, operator, time, comment } }: { decision: Decision }): ReactNode {
  return (
    <Text size="sm" style={{ overflowWrap: 'anywhere' }}>
      {(approved ? words.approvedBy : words.rejectedBy)(operator?.name ?? '')}
      <Text span c="dimmed" inherit>
        {' · '}
        <Time value={time} format={formatClock} />
      </Text>
      {comment && <q style={{ display: 'block' }}>{comment}</q>}
    </Text>
  );
}

function WhatRan({ approval, results }: { approval: Approval; results: Results }): ReactNode {
  if (results.fleetRun) return <FleetResults run={results.fleetRun} showsCommand={false} />;
  if (results.executions.length === 0) {
    return <Aside>{approval.state === 'APPROVAL_STATE_APPROVED' ? words.notRunYet : words.nothingRan}</Aside>;
  }
  return (
    <StepList>
      {results.executions.map((execution) => (
        <Step
          key={execution.id}
          execution={execution}
          heading={execution.skillCall?.server ?? execution.machineName}
          opensByItself={!execution.taskId || verdictOf(execution.state, execution.outcome).tone !== 'good'}
        />
      ))}
    </StepList>
  );
}

function Fetched({ approval }: { approval: Approval }): ReactNode {
  const results = useQuery({
    queryKey: ['outcome', approval.id],
    queryFn: () => fetchResults(approval.id),
    refetchInterval: ({ state }) => (state.data?.executions.some(isUnderWay) ?? false) && POLL_MS,
  });
  return <Loaded query={results}>{(fetched) => <WhatRan approval={approval} results={fetched} />}</Loaded>;
}

async function fetchResults(approvalId: string): Promise<Results> {
  const { executions } = await api.exec.listExecutions({ approvalId });
  if (!executions[0]?.fleetRunId) return { executions };
  // Only its first answer: an open stream would hold one of the browser's six connections.
  for await (const { fleetRun } of api.exec.watchRollout({ approvalId })) return { executions, fleetRun };
  return { executions };
}

function Aside({ children }: { children: string }): ReactNode {
  return (
    <Text size="sm" c="dimmed">
      {children}
    </Text>
  );
}
