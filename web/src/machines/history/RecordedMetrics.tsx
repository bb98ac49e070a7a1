import { parseSamples } from '@nythronix/kit/common/surveyLines';
import type { Survey } from '@nythronix/proto/exec';
import type { ReactNode } from 'react';
import { MetricsCharts } from './MetricsCharts.tsx';

/** The trace of a worker's look at metrics: the agent's stored answer, which is also what the model was given. */
export function RecordedMetrics({ survey, output }: { survey: Survey; output: string }): ReactNode {
  const { stepMinutes, sinceTime, untilTime } = survey;
  return (
    <MetricsCharts samples={parseSamples(output)} stepMinutes={stepMinutes} since={sinceTime!} until={untilTime!} />
  );
}
