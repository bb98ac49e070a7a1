import { Stack, Text, UnstyledButton } from '@mantine/core';
import type { Execution } from '@nythronix/proto/exec';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { formatDuration } from '../i18n/format.ts';
import { useMachinesById } from '../machines/useMachinesById.ts';
import { Revealed } from '../ui/Revealed.tsx';
import { Tag } from '../ui/Tag.tsx';
import { ExecutionOutput } from './ExecutionOutput.tsx';
import classes from './executions.module.css';
import { labelOf, toneOf } from './verdicts.ts';
import { words } from './words.ts';

interface StepProps {
  execution: Execution;
  /** Stands in place of the machine's name. */
  place?: ReactNode;
  /** Stands in place of the command, where that is shown above. */
  heading?: string;
  opensByItself?: boolean;
}

/** One command as a line that unfolds into its output. It is drawn from the server's record, not a worker's words. */
export function Step({ execution, place, heading, opensByItself = false }: StepProps): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const isOpen = chosen ?? (opensByItself || execution.survey?.kind === 'SURVEY_KIND_METRICS');
  const { skillCall, outcome, reason } = execution;
  const machineName = useMachinesById().get(execution.machineId)?.name ?? execution.machineName;
  return (
    <div>
      <UnstyledButton className={classes.summary} aria-expanded={isOpen} onClick={() => setChosen(!isOpen)}>
        <ChevronRight size={14} className={classes.chevron} />
        {heading ? (
          <span className={classes.heading}>{heading}</span>
        ) : (
          <>
            <span className={classes.where}>{place ?? skillCall?.server ?? machineName}</span>
            <code className={classes.command}>
              <Revealed text={skillCall ? `${skillCall.tool} ${skillCall.argumentsJson}` : execution.command} />
            </code>
          </>
        )}
        <Tag tone={toneOf(execution)}>{labelOf(execution)}</Tag>
        {outcome && <span className={classes.duration}>{formatDuration(outcome.durationMs)}</span>}
      </UnstyledButton>
      {isOpen && (
        <Stack gap={6} px={10} pb={10} pt={2}>
          {reason && !heading && (
            <Text size="xs" c="dimmed">
              {reason}
            </Text>
          )}
          <ExecutionOutput execution={execution} />
        </Stack>
      )}
    </div>
  );
}

export function StepList({ children }: { children: ReactNode }): ReactNode {
  return <div className={classes.list}>{children}</div>;
}

const UNFOLDED_STEPS = 4;

/** A task's run of steps. A long one shows only its latest until it is unfolded. */
export function Steps({ executions }: { executions: Execution[] }): ReactNode {
  const [isUnfolded, setIsUnfolded] = useState(false);
  const shown = isUnfolded ? executions : executions.slice(-UNFOLDED_STEPS);
  return (
    <div>
      {executions.length > UNFOLDED_STEPS && (
        <UnstyledButton className={classes.fold} aria-expanded={isUnfolded} onClick={() => setIsUnfolded(!isUnfolded)}>
          <ChevronRight size={14} className={classes.chevron} />
          {words.steps(executions.length)}
        </UnstyledButton>
      )}
      <StepList>
        {shown.map((execution) => (
          // Someone who typed /run came for the output; a worker's reads are background.
          <Step key={execution.id} execution={execution} opensByItself={!execution.taskId} />
        ))}
      </StepList>
    </div>
  );
}
