import { randomBytes, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { agentSpec, type Environment } from '@nythronix/deploy/mesh/processSpecs';
import type { ManagedProcess } from '@nythronix/deploy/processes/ManagedProcess';
import { servicePrincipal } from '@nythronix/kit/service/principal';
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
import { eventuallyOrLog } from './eventually.ts';
import { ScriptedModel } from './scriptedModel.ts';
import { temporaryFolder } from './temporaryFolder.ts';
import type { RunningMesh } from './RunningMesh.ts';
import { TestOperator } from './TestOperator.ts';
import { NO_EXTRA_CAS } from './testSettings.ts';
import { unsupervisedWorker, type WorkerControls } from './unsupervisedWorker.ts';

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
  /** Only on a mesh without the supervisor. */
  env?: Environment;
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
  readonly #mesh: RunningMesh;

  static async create(mesh: RunningMesh, name = unique('team')): Promise<TestOrganization> {
    const host = mesh.internal(HostServiceDefinition, servicePrincipal('host', ''));
    const email = `${unique('owner')}@example.com`;
    await host.provisionOrganization({ requestId: randomUUID(), name, ownerEmail: email });
    const owner = await TestOperator.accept(mesh, (await host.createPasswordLink({ email })).code);

    const organization = new TestOrganization(mesh, owner, await ScriptedModel.start());
    atEndOfFile(() => organization.model.stop());
    organization.setProfile();
    if (mesh.has('svc-chat')) organization.general = await organization.addChannel('general');
    return organization;
  }

  private constructor(mesh: RunningMesh, owner: TestOperator, model: ScriptedModel) {
    this.#mesh = mesh;
    this.id = owner.principal.organizationId;
    this.owner = owner;
    this.model = model;
  }

  /** Writes its entry in the profiles file: the scripted model, with these keys on top. `null` removes the entry. */
  setProfile(keys: Record<string, unknown> | null = {}): void {
    const { LITELLM_BASE_URL, LITELLM_API_KEY, LITELLM_MODEL } = this.model.env;
    const scripted = { base_url: LITELLM_BASE_URL, api_key: LITELLM_API_KEY, model: LITELLM_MODEL };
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
    const settings = { ...NO_EXTRA_CAS, NYX_AGENT_DIR: folder, NYX_AGENT_NAME: name, NYX_ENROL_TOKEN: token, ...env };
    const agent = await this.#mesh.run(agentSpec(this.#mesh.layout, unique('agent'), settings));
    atEndOfFile(() => agent.stop());

    const machine = await eventuallyOrLog(agent, async () => {
      const { machines } = await this.owner.client(MachineServiceDefinition).listMachines({ pageSize: 500 });
      return machines.find((candidate) => candidate.name === name && candidate.online) ?? false;
    });
    return { ...machine, folder, process: agent };
  }

  /**
   * Makes a worker in a channel, and waits for the first heartbeat of its real process.
   * On a mesh without the supervisor, the result also has controls for that process.
   */
  async addWorker(options: WorkerOptions = {}): Promise<Worker & Partial<WorkerControls>> {
    const { name = 'ops', channel = this.general, memoryScope = 'worker', settings, env } = options;
    const workers = this.owner.client(WorkerServiceDefinition);
    const scope = enumValue<Worker['memoryScope']>('MEMORY_SCOPE_', memoryScope);
    const created = await workers.createWorker({ requestId: randomUUID(), name, memoryScope: scope, settings });
    await this.owner
      .client(ChannelServiceDefinition)
      .addWorker({ channel: typeof channel === 'string' ? channel : channel.id, worker: name });
    await workers.setDesiredState({ worker: name, desiredState: 'DESIRED_STATE_RUNNING' });
    const id = created.worker!.id;
    const getWorker = async (): Promise<Worker> => (await workers.getWorker({ worker: id })).worker!;

    if (!this.#mesh.has('supervisor')) {
      const controls = unsupervisedWorker(this.#mesh, this, id, { ...NO_EXTRA_CAS, ...this.model.env, ...env });
      await controls.start();
      atEndOfFile(() => controls.terminate());
      return { ...(await getWorker()), ...controls };
    }
    if (env) throw new Error('The supervisor gives a worker its settings. Use setProfile, or a mesh without it.');
    if (this.#mesh.isShared) {
      const asOwner = this.#mesh.internal(WorkerServiceDefinition, this.owner.principal);
      atEndOfFile(() => asOwner.setDesiredState({ worker: id, desiredState: 'DESIRED_STATE_STOPPED' }));
    }
    await eventuallyOrLog(this.#mesh.process('supervisor'), async () => (await getWorker()).online);
    return getWorker();
  }
}
