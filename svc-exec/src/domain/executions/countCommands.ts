import { firstIdAt } from '@nythronix/kit/client/ids';
import { addMs } from '@nythronix/kit/common/clock';
import { formatLabels } from '@nythronix/kit/common/labels';
import type { Session } from '@nythronix/kit/service/store/session';
import type { CommandCount, CountCommandsRequest, CountCommandsResponse, Execution } from '@nythronix/proto/exec';
import { listRecords } from '../../store/executions.ts';
import { outlineMachines } from '../../store/machines.ts';
import { knownAmong } from '../machines/knownMachines.ts';

const DAY_MS = 86_400_000;
const PAGE_EXECUTIONS = 5000;
const PAGE_BYTES = 2 * 2 ** 20;

/** The commands of one page of recent executions, each once. */
export async function countCommands(
  session: Session,
  organizationId: string,
  { days, pageToken }: CountCommandsRequest,
): Promise<CountCommandsResponse> {
  const fromId = firstIdAt(addMs(session.clock.now(), -days * DAY_MS));
  const [records, machines] = await Promise.all([
    listRecords(session, organizationId, { fromId, beforeId: pageToken, limit: PAGE_EXECUTIONS }),
    outlineMachines(session, organizationId),
  ]);
  const labelsById = new Map(machines.map(({ id, labels }) => [id, formatLabels(labels)]));
  const counts = new Map<string, CommandCount>();
  let nextPageToken = records.length === PAGE_EXECUTIONS ? records.at(-1)!.id : '';
  let bytes = 0;
  for (const { id, command, machineId, skillCall } of records.flatMap(commandsIn)) {
    if (skillCall || !command) continue;
    if (!counts.has(command)) {
      counts.set(command, { command, count: 0, labels: [] });
      bytes += Buffer.byteLength(command);
    }
    const counted = counts.get(command)!;
    const labels = labelsById.get(machineId) ?? '';
    counted.count++;
    if (!counted.labels.includes(labels)) {
      counted.labels.push(labels);
      bytes += Buffer.byteLength(labels);
    }
    if (bytes > PAGE_BYTES) {
      nextPageToken = id;
      break;
    }
  }
  return { commands: [...counts.values()], nextPageToken, knownMachines: pageToken ? [] : knownAmong(machines, {}) };
}

/** A plan's own command is only an account of it. */
function commandsIn(record: Execution): Execution[] {
  const steps = record.outcome?.steps ?? [];
  return steps.length > 0 ? steps.map(({ command }) => ({ ...record, command })) : [record];
}
