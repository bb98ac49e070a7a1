import { randomBytes, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { agentSpec, type Environment } from '@nythronix/deploy/mesh/processSpecs';
import type { ManagedProcess } from '@nythronix/deploy/processes/ManagedProcess';
import { messageOf } from '@nythronix/kit/errors';
import { servicePrincipal } from '@nythronix/kit/principal';
import {
  type Channel,
  ChannelServiceDefinition,
  type Worker,
  WorkerServiceDefinition,
  type WorkerSettings,
} from '@nythronix/proto/chat';
import type { Role } from '@nythronix/proto/common';
import { type Machine, MachineServiceDefinition } from '@nythronix/proto/exec';
import {
  EnrolmentServiceDefinition,
  HostServiceDefinition,
  OperatorServiceDefinition,
} from '@nythronix/proto/identity';
import { atEndOfFile } from './cleanups.ts';
import { eventually } from './eventually.ts';
import { temporaryFolder } from './temporaryFolder.ts';
import type { TestMesh } from './TestMesh.ts';
import { TestOperator } from './TestOperator.ts';

// PLACEHOLDER-MODEL
import { existsSync } from 'node:fs';
type ScriptedModel = { baseUrl: string; stop(): Promise<void> };
async function startScriptedModel(): Promise<ScriptedModel> {
  const path = join(import.meta.dirname, 'scriptedModel.ts');
  if (!existsSync(path)) return { baseUrl: '', stop: async () => {} };
  return ((await import(path)) as { startScriptedModel: typeof startScriptedModel }).startScriptedModel();
}
// END-PLACEHOLDER

export interface TestMachine extends Machine {
  /** The agent's NYX_AGENT_DIR. */
  folder: string;
  /** The agent: `kill()`, `terminate()`, `start()`, `signal()`, `logs()`, `pid`. */
  process: ManagedProcess;
}

interface InviteOptions {
  role?: Role | 'viewer' | 'operator' | 'admin' | 'owner';
  categories?: string[];
  email?: string;
}

interface MachineOptions {
  name?: string;
  labels?: Record<string, string>;
  env?: Environment;
}

interface WorkerOptions {
  name?: string;
  /** Default: `general`. */
  channel?: string | { id: string };
  memoryScope?: 'worker' | 'channel' | Worker['memoryScope'];
  settings?: Partial<WorkerSettings>;
}

const unique = (prefix: string): string => `${prefix}-${randomBytes(4).toString('hex')}`;

/** `admin` or `ROLE_ADMIN` becomes `ROLE_ADMIN`. */
function enumValue<Value extends string>(prefix: string, value: string): Value {
  return (value.startsWith(prefix) ? value : prefix + value.toUpperCase()) as Value;
}

/** A tenant of a test mesh. Its agents, workers and model are stopped at the end of the test file. */
export class TestOrganization {
  readonly id: string;
  readonly owner: TestOperator;
  readonly model: ScriptedModel;
  /** Unset only on a mesh without svc-chat. */
  general!: Channel;
  readonly #mesh: TestMesh;

  static async create(mesh: TestMesh, name = unique('team')): Promise<TestOrganization> {
    const host = mesh.internal(HostServiceDefinition, servicePrincipal('host', ''));
    const email = `${unique('owner')}@example.com`;
    await host.provisionOrganization({ requestId: randomUUID(), name, ownerEmail: email });
    const owner = await TestOperator.accept(mesh, (await host.createPasswordLink({ email })).code);

    const organization = new TestOrganization(mesh, owner, await startScriptedModel());
    atEndOfFile(() => organization.model.stop());
    organization.setProfile();
    if (mesh.has('svc-chat')) organization.general = await organization.addChannel('general');
    return organization;
  }

  private constructor(mesh: TestMesh, owner: TestOperator, model: ScriptedModel) {
    this.#mesh = mesh;
    this.id = owner.principal.organizationId;
    this.owner = owner;
    this.model = model;
  }

  /** Writes its entry in the profiles file: the scripted model, with these keys on top. `null` removes the entry. */
  setProfile(keys: Record<string, unknown> | null = {}): void {
    const scripted = { base_url: this.model.baseUrl, api_key: `sk-test-${this.id}`, model: 'scripted' };
    this.#mesh.profiles.set(this.id, keys ? { ...scripted, ...keys } : undefined);
  }

  /** Writes its MCP servers in the skills file. */
  setSkills(servers: Record<string, unknown>): void {
    this.#mesh.skills.set(this.id, servers);
  }

  async addChannel(name = unique('channel')): Promise<Channel> {
    const channels = this.owner.client(ChannelServiceDefinition);
    return (await channels.createChannel({ requestId: randomUUID(), name })).channel!;
  }

  async invite({ role = 'operator', categories, email }: InviteOptions = {}): Promise<TestOperator> {
    const { code } = await this.owner.client(OperatorServiceDefinition).inviteOperator({
      requestId: randomUUID(),
      email: email ?? `${unique('operator')}@example.com`,
      role: enumValue<Role>('ROLE_', role),
      categories,
    });
    return TestOperator.accept(this.#mesh, code);
  }

  /** Starts a real agent, and waits until its machine is online. */
  async addMachine({ name = unique('machine'), labels, env }: MachineOptions = {}): Promise<TestMachine> {
    const enrolment = this.owner.client(EnrolmentServiceDefinition);
    const { token } = await enrolment.createEnrolmentToken({ requestId: randomUUID(), labels });
    const folder = join(temporaryFolder(), 'agent');
    const settings = { NYX_AGENT_DIR: folder, NYX_AGENT_NAME: name, NYX_ENROL_TOKEN: token, ...env };
    const agent = await this.#mesh.run(agentSpec(this.#mesh.layout, unique('agent'), settings));
    atEndOfFile(() => agent.stop());

    const machine = await withLogOnFailure(agent, async () => {
      const { machines } = await this.owner.client(MachineServiceDefinition).listMachines({ pageSize: 500 });
      return machines.find((candidate) => candidate.name === name && candidate.online) ?? false;
    });
    return { ...machine, folder, process: agent };
  }

  /** Makes a worker in a channel, and waits for the first heartbeat of its real process. */
  async addWorker(options: WorkerOptions = {}): Promise<Worker> {
    const { name = 'ops', channel = this.general, memoryScope = 'worker', settings } = options;
    const workers = this.owner.client(WorkerServiceDefinition);
    const scope = enumValue<Worker['memoryScope']>('MEMORY_SCOPE_', memoryScope);
    await workers.createWorker({ requestId: randomUUID(), name, memoryScope: scope, settings });
    await this.owner
      .client(ChannelServiceDefinition)
      .addWorker({ channel: typeof channel === 'string' ? channel : channel.id, worker: name });
    await workers.setDesiredState({ worker: name, desiredState: 'DESIRED_STATE_RUNNING' });
    atEndOfFile(async () => {
      if (!this.#mesh.isShared) return; // Its own mesh stops it.
      const asOwner = this.#mesh.internal(WorkerServiceDefinition, this.owner.principal);
      await asOwner.setDesiredState({ worker: name, desiredState: 'DESIRED_STATE_STOPPED' });
    });

    return withLogOnFailure(this.#mesh.process('supervisor'), async () => {
      const { worker } = await workers.getWorker({ worker: name });
      return worker?.online ? worker : false;
    });
  }
}

async function withLogOnFailure<Value>(source: ManagedProcess, check: () => Promise<Value | false>): Promise<Value> {
  try {
    return await eventually(check);
  } catch (error) {
    throw new Error(`${messageOf(error)}\n${source.spec.name} logged:\n${source.logs().slice(-3000)}`, {
      cause: error,
    });
  }
}
