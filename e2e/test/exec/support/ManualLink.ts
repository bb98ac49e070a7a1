import { randomUUID } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventually } from '@nythronix/e2e/eventually';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { retryTransient } from '@nythronix/kit/client/retry';
import type { NyxError } from '@nythronix/kit/common/errors';
import type { Principal } from '@nythronix/kit/service/principal';
import {
  AgentServiceDefinition,
  ConnectRequest,
  type ConnectResponse,
  type Hello,
  type Outcome,
} from '@nythronix/proto/exec';
import { EnrolmentServiceDefinition } from '@nythronix/proto/identity';

const HEARTBEAT_MS = 5000;

export interface Enrolled {
  name: string;
  credential: string;
  principal: Principal;
}

/** Enrols a machine that has no agent process. */
export async function enrol(
  mesh: TestMesh,
  organization: TestOrganization,
  name: string,
  labels = {},
): Promise<Enrolled> {
  const tokens = organization.owner.client(EnrolmentServiceDefinition);
  const { token } = await tokens.createEnrolmentToken({ requestId: randomUUID(), labels });
  const request = { requestId: randomUUID(), token, name };
  // As an agent does, since the gateway may still be dialling a svc-exec that has restarted.
  const enrolled = await retryTransient(
    () => mesh.anonymous(EnrolmentServiceDefinition).enrol(request),
    AbortSignal.timeout(60_000),
  );
  const principal: Principal = {
    kind: 'ACTOR_KIND_AGENT',
    id: enrolled.machineId,
    name,
    organizationId: organization.id,
  };
  return { name: enrolled.machineName, credential: enrolled.credential, principal };
}

/** An agent's stream, with the test deciding what is said and when it breaks. It runs nothing. */
export class ManualLink {
  readonly heard: ConnectResponse[] = [];
  /** Why the stream ended. */
  readonly ended: Promise<NyxError>;
  readonly instanceId: string;
  readonly #outgoing = new PassThrough({ objectMode: true });
  readonly #cutting = new AbortController();

  /** Through the gateway, or straight to one replica. */
  static async open(mesh: TestMesh, machine: Enrolled, hello: Partial<Hello> = {}, replica?: string) {
    const link = new ManualLink(mesh, machine, hello, replica);
    let refusal;
    void link.ended.then((error) => (refusal = error));
    await eventually(() => refusal !== undefined || link.heard.some(({ welcome }) => welcome));
    if (refusal) throw refusal;
    return link;
  }

  constructor(mesh: TestMesh, machine: Enrolled, hello: Partial<Hello>, replica?: string) {
    this.instanceId = hello.instanceId ?? randomUUID();
    const client = replica
      ? mesh.internal(AgentServiceDefinition, machine.principal, replica)
      : mesh.connect(machine.credential).client(AgentServiceDefinition);
    this.say({ hello: { capabilities: ['guard'], ...hello, instanceId: this.instanceId } });
    const heartbeats = setInterval(() => this.say({ heartbeat: {} }), HEARTBEAT_MS).unref();
    this.ended = this.#listen(client.connect(this.#outgoing, { signal: this.#cutting.signal }))
      .catch((error: NyxError) => error)
      .finally(() => clearInterval(heartbeats));
    atEndOfFile(() => this.cut());
  }

  get starts() {
    return this.heard.flatMap(({ start }) => start ?? []);
  }

  say(message: Parameters<typeof ConnectRequest.create>[0]) {
    this.#outgoing.write(ConnectRequest.create(message));
  }

  hears<Value>(pick: (message: ConnectResponse) => Value) {
    return eventually(() => this.heard.map(pick).find(Boolean) ?? false);
  }

  start() {
    return this.hears(({ start }) => start);
  }

  /** Reports an outcome, and waits until it is stored. */
  async finish(executionId: string, outcome: Partial<Outcome> = {}) {
    const count = () => this.heard.filter((message) => message.acknowledgedExecutionId === executionId).length;
    const before = count();
    this.say({ result: { executionId, outcome } });
    await eventually(() => count() > before);
  }

  async cut() {
    this.#cutting.abort();
    await this.ended;
  }

  async #listen(messages: AsyncIterable<ConnectResponse>): Promise<never> {
    for await (const message of messages) this.heard.push(message);
    throw new Error('The link ended with no reason.');
  }
}
