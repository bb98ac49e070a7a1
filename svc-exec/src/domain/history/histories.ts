import { firstIdAt } from '@nythronix/kit/client/ids';
import { addMs } from '@nythronix/kit/common/clock';
import { invalid, NyxError } from '@nythronix/kit/common/errors';
import { phrase } from '@nythronix/kit/common/phrase';
import { hasRole } from '@nythronix/kit/common/roles';
import { eventKindOf, parseFindings, parseSamples } from '@nythronix/kit/common/surveyLines';
import type { MeshClient } from '@nythronix/kit/service/mesh';
import { type Principal, seesAll } from '@nythronix/kit/service/principal';
import type { Database } from '@nythronix/kit/service/store/database';
import type { ApprovalInternalServiceDefinition } from '@nythronix/proto/approval';
import {
  type Execution,
  type GetHistoryRequest,
  type GetHistoryResponse,
  type GetMetricsRequest,
  type GetMetricsResponse,
  HistoryEvent,
  Period,
  Survey,
} from '@nythronix/proto/exec';
import { listChanges } from '../../store/executions.ts';
import { findMachine, type StoredMachine } from '../../store/machines.ts';
import { awaitRedial } from '../machines/awaitRedial.ts';
import { reachRefusal } from '../machines/readiness.ts';
import { selectMachines } from '../machines/selectMachines.ts';
import type { RequestContext, RequestContexts } from '../requests/requestContext.ts';
import { changeEvent } from './changeEvent.ts';
import { gapOf, gapOfRecords, gapOfRefusal } from './gaps.ts';
import type { Question, Surveys } from './surveys.ts';

const MAX_MACHINES = 100;
const MAX_CHANGES = 200;
const MAX_RECORDED_EVENTS = 1000;
const MAX_GAPS_OF_A_MACHINE = 12;
const MAX_POINTS = 2881;
const DAY_SECS = 86_400;
const METRICS_KEPT_MS = 48 * 3_600_000;

interface Dependencies {
  database: Database;
  approvals: MeshClient<typeof ApprovalInternalServiceDefinition>;
  contexts: RequestContexts;
  surveys: Surveys;
}

type Part = Pick<GetHistoryResponse, 'events' | 'gaps'>;
type Span = Record<'sinceTime' | 'untilTime', Date>;

/** What changed on machines, from our records and from theirs, and how loaded they were. */
export class Histories {
  private readonly dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.dependencies = dependencies;
  }

  async history(reader: Principal, request: GetHistoryRequest, signal: AbortSignal): Promise<GetHistoryResponse> {
    const span = this.spanOf(request.period);
    const context = await this.dependencies.contexts.ofCall(reader, request.taskId);
    const machines = await this.machinesOf(context, request);
    const survey = Survey.create({ kind: 'SURVEY_KIND_HISTORY', ...span });
    const parts = await Promise.all([
      this.changes(reader, context, machines, span),
      mayRunReads(reader)
        ? this.recorded(machines, { context, request, survey, signal })
        : { events: [], gaps: [gapOf(phrase('history.not_asked'))] },
    ]);
    return {
      ...span,
      events: newestFirst(parts.flatMap(({ events }) => events)),
      gaps: parts.flatMap(({ gaps }) => gaps),
    };
  }

  async metrics(reader: Principal, request: GetMetricsRequest, signal: AbortSignal): Promise<GetMetricsResponse> {
    const { database, contexts, surveys } = this.dependencies;
    const { sinceTime, untilTime } = this.spanOf(request.period);
    const oldest = addMs(database.clock.now(), -METRICS_KEPT_MS);
    if (untilTime <= oldest) throw invalid('request.invalid/metrics_expired');
    const span = { sinceTime: sinceTime > oldest ? sinceTime : oldest, untilTime };
    const minutes = (untilTime.getTime() - span.sinceTime.getTime()) / 60_000;
    const stepMinutes = Math.max(1, Math.ceil(minutes / (request.maxPoints || Infinity)));

    const context = await contexts.ofCall(reader, request.taskId);
    const machines = await awaitRedial(database, await this.machinesOf(context, { ...request, selector: '' }));
    const survey = Survey.create({ kind: 'SURVEY_KIND_METRICS', ...span, stepMinutes });
    const answer = (await surveys.ask(machines, { context, request, survey, signal }))[0]!;
    if (answer instanceof NyxError) throw answer;
    return {
      ...span,
      stepMinutes,
      executionId: answer.executionId,
      points: parseSamples(answer.text).slice(-MAX_POINTS),
    };
  }

  private spanOf(period = Period.create()): Span {
    const now = this.dependencies.database.clock.now();
    const untilTime = period.untilTime && period.untilTime < now ? period.untilTime : now;
    const since = period.sinceTime ?? addMs(untilTime, -1000 * (period.durationSecs || DAY_SECS));
    const sinceTime = new Date(Math.max(0, since.getTime()));
    if (!(sinceTime < untilTime)) throw invalid('request.invalid/empty_period');
    return { sinceTime, untilTime };
  }

  /** A revoked machine keeps its history, but only by name. */
  private async machinesOf(
    context: RequestContext,
    { machine: name, selector }: Pick<GetHistoryRequest, 'machine' | 'selector'>,
  ): Promise<StoredMachine[]> {
    const { database } = this.dependencies;
    if (!name.trim() === !selector.trim()) throw invalid('request.invalid/machine_or_selector');
    if (selector.trim()) {
      const machines = await selectMachines(database, context, selector);
      if (machines.length > MAX_MACHINES) throw invalid('fleet.too_large', { limit: MAX_MACHINES, selector });
      return machines;
    }
    const machine = await findMachine(database, context.organizationId, name);
    const refusal = reachRefusal(machine, name, context.reach);
    if (refusal && refusal.code !== 'machine.revoked') throw refusal;
    return [machine!];
  }

  private async changes(
    reader: Principal,
    context: RequestContext,
    machines: StoredMachine[],
    span: Span,
  ): Promise<Part> {
    const { database, approvals } = this.dependencies;
    const names = new Map(machines.map(({ id, name }) => [id, name]));
    const found = await listChanges(database, [...names.keys()], {
      fromId: firstIdAt(span.sinceTime),
      beforeId: firstIdAt(addMs(span.untilTime, 1)),
      limit: MAX_CHANGES + 1,
    });
    const records = found.slice(0, MAX_CHANGES).map(({ record }) => record);
    const isVisible = ({ channelId, requester }: Execution): boolean =>
      context.readableChannelIds?.includes(channelId) ?? (seesAll(reader) || requester?.id === reader.id);
    const approvalIds = [...new Set(records.filter(isVisible).map(({ approvalId }) => approvalId))];
    const outlined = await approvals.outlineApprovals(
      { approvalIds, machineIds: [...names.keys()] },
      { organizationId: context.organizationId },
    );
    const byId = new Map(outlined.approvals.map((approval) => [approval.id, approval]));
    const events = records.map((record) =>
      changeEvent(record, names.get(record.machineId)!, isVisible(record), byId.get(record.approvalId)),
    );
    return cut(events, found.length, 'changes');
  }

  private async recorded(given: StoredMachine[], question: Question): Promise<Part> {
    const { database, surveys } = this.dependencies;
    const machines = await awaitRedial(database, given);
    const parts = (await surveys.ask(machines, question)).map((answer, index): Part => {
      const { id: machineId, name: machineName } = machines[index]!;
      if (answer instanceof NyxError) return { events: [], gaps: [gapOfRefusal(answer, machineName)] };
      const { events, gaps } = parseFindings(answer.text);
      return {
        events: events.map((event) =>
          HistoryEvent.create({
            ...event,
            kind: eventKindOf(event),
            machineId,
            machineName,
            executionId: answer.executionId,
          }),
        ),
        gaps: gaps.slice(0, MAX_GAPS_OF_A_MACHINE).map((gap) => gapOfRecords(gap, machineName)),
      };
    });
    const all = newestFirst(parts.flatMap(({ events }) => events));
    const { events, gaps } = cut(all.slice(0, MAX_RECORDED_EVENTS), all.length, 'records');
    return { events, gaps: [...parts.flatMap((part) => part.gaps), ...gaps] };
  }
}

function mayRunReads(reader: Principal): boolean {
  if (reader.kind === 'ACTOR_KIND_WORKER') return true;
  return (
    hasRole(reader, 'ROLE_OPERATOR') && (reader.kind === 'ACTOR_KIND_OPERATOR' || !!reader.scopes?.includes('exec'))
  );
}

function newestFirst(events: HistoryEvent[]): HistoryEvent[] {
  return events.toSorted((one, other) => Number(other.time) - Number(one.time));
}

/** The events, with a gap if more were found. */
function cut(events: HistoryEvent[], foundCount: number, source: 'changes' | 'records'): Part {
  if (foundCount === events.length) return { events, gaps: [] };
  const detail = events.at(-1)!.time!.toISOString();
  return { events, gaps: [gapOf(phrase('history.too_many', { source: phrase(`history.source.${source}`), detail }))] };
}
