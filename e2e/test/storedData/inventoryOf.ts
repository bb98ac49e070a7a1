import { ApprovalServiceDefinition, PolicyServiceDefinition } from '@nythronix/proto/approval';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { ChannelServiceDefinition, IntegrationServiceDefinition, WorkerServiceDefinition } from '@nythronix/proto/chat';
import { ExecServiceDefinition, MachineServiceDefinition } from '@nythronix/proto/exec';
import { ApiKeyServiceDefinition, OperatorServiceDefinition } from '@nythronix/proto/identity';
import { MemoryServiceDefinition } from '@nythronix/proto/memory';

const ALL = { pageSize: 500 };

/** Everything that an owner can list, cut down to the fields that neither time nor a restart changes. */
export async function inventoryOf(owner) {
  const { operators } = await owner.client(OperatorServiceDefinition).listOperators(ALL);
  const { apiKeys } = await owner.client(ApiKeyServiceDefinition).listApiKeys(ALL);
  const { channels } = await owner.client(ChannelServiceDefinition).listChannels(ALL);
  const { workers } = await owner.client(WorkerServiceDefinition).listWorkers(ALL);
  const { machines } = await owner.client(MachineServiceDefinition).listMachines(ALL);
  const { approvals } = await owner.client(ApprovalServiceDefinition).listApprovals(ALL);
  const { executions } = await owner.client(ExecServiceDefinition).listExecutions(ALL);
  const { events } = await owner.client(AuditServiceDefinition).listEvents(ALL);
  const { schedules } = await owner.client(IntegrationServiceDefinition).listSchedules(ALL);
  const { tuning } = await owner.client(PolicyServiceDefinition).getPolicy({});
  const histories = await Promise.all(
    channels.map(({ id }) => owner.client(ChannelServiceDefinition).listMessages({ channel: id, ...ALL })),
  );
  const notebooks = await Promise.all(
    workers.map(({ id }) => owner.client(MemoryServiceDefinition).listNotes({ workerId: id, ...ALL })),
  );
  return {
    operators: operators.map(({ id, email, role, categories }) => ({ id, email, role, categories })),
    apiKeys: apiKeys.map(({ id, name, scopes }) => ({ id, name, scopes })),
    channels: channels.map(({ id, name }) => ({ id, name })),
    messages: histories
      .flatMap(({ messages }) => messages)
      .map(({ id, sequence, time, text, detail }) => ({
        id,
        sequence,
        time: time.toJSON(),
        text,
        kind: detail?.$case ?? '',
      })),
    workers: workers.map(({ id, name, memoryScope, desiredState }) => ({ id, name, memoryScope, desiredState })),
    notes: notebooks.flatMap(({ notes }) => notes).map(({ id, text }) => ({ id, text })),
    machines: machines.map(({ id, name, labels }) => ({ id, name, labels })),
    approvals: approvals.map(({ id, command, categories, decisions }) => ({
      id,
      command,
      categories,
      decisions: decisions.length,
    })),
    executions: executions
      .filter(({ state }) => state !== 'EXECUTION_STATE_RUNNING')
      .map(({ id, command, state, outcome }) => ({
        id,
        command,
        state,
        exitCode: outcome?.exitCode,
      })),
    schedules: schedules.map(({ id, name, cron, text }) => ({ id, name, cron, text })),
    policy: [tuning.readCommands, tuning.deniedCommands],
    auditEvents: events.map(({ sequence, action, hash }) => ({ sequence, action, hash })),
  };
}
