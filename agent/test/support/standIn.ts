import { randomUUID } from 'node:crypto';
import { EventEmitter, on } from 'node:events';
import { eventually } from '@nythronix/e2e/eventually';
import { ERROR_CODE_TRAILER } from '@nythronix/kit/common/errors';
import { AgentServiceDefinition, ConnectRequest } from '@nythronix/proto/exec';
import { EnrolmentServiceDefinition } from '@nythronix/proto/identity';
import { createServer, ServerError, Status } from 'nice-grpc';

export const ENROL_TOKEN = 'nyxenr_0123456789abcdefghij';
export const CREDENTIAL = 'nyxagt_0123456789abcdefghij';

/** The far end of the agent's wire. Unlike the real control plane, it can be made to repeat itself, lie or go quiet. */
export class StandIn {
  port = 0;
  hellos = [];
  results = [];
  chunks = [];
  enrolments = [];
  heartbeats = 0;
  largestMessageBytes = 0;
  acknowledges = true;
  isRevoked = false;
  #server = createServer();
  #link?: EventEmitter;
  #arrivals = new EventEmitter().setMaxListeners(0);

  static async start() {
    const standIn = new StandIn();
    await standIn.#listen();
    return standIn;
  }

  stop() {
    this.#server.forceShutdown();
  }

  send(message) {
    this.#link?.emit('message', message);
  }

  dropLink() {
    this.#link?.emit('close');
    this.#link = undefined;
  }

  /** Does something, and waits for the link that the agent opens after it. */
  async nextHello(action: () => unknown) {
    const count = this.hellos.length;
    await action();
    return eventually(() => this.hellos[count] ?? false);
  }

  begin(command: string, options = {}) {
    const start = { executionId: randomUUID(), command, timeoutSecs: 100, ...options };
    this.send({ start });
    return start.executionId;
  }

  async resultOf(id: string) {
    const find = () => this.results.findLast(({ executionId }) => executionId === id);
    while (!find()) await new Promise((resolve) => this.#arrivals.once('result', resolve));
    const { outcome, refusal, lost } = find();
    const text = outcome && { stdout: String(outcome.stdout), stderr: String(outcome.stderr) };
    return { ...outcome, ...text, stdoutBytes: outcome?.stdout, refusal, lost };
  }

  read(command: string, options = {}) {
    return this.resultOf(this.begin(command, options));
  }

  change(command: string, options = {}) {
    return this.read(command, { approved: true, ...options });
  }

  liveOutputOf(id: string) {
    return String(Buffer.concat(this.chunks.filter(({ executionId }) => executionId === id).map(({ data }) => data)));
  }

  async #listen() {
    const enrolmentOnly = {
      ...EnrolmentServiceDefinition,
      methods: { enrol: EnrolmentServiceDefinition.methods.enrol },
    };
    this.#server.add(enrolmentOnly, {
      enrol: async (request, context) => {
        if (request.token !== ENROL_TOKEN) throw refusal(context, 'This enrolment token has expired.');
        this.enrolments.push(request);
        return { machineName: request.name, credential: CREDENTIAL };
      },
    });
    this.#server.add(AgentServiceDefinition, {
      ping: async (_request, context) => this.#authenticate(context) ?? {},
      connect: (requests, context) => this.#connect(requests, context),
    });
    this.port = await this.#server.listen('127.0.0.1:0');
  }

  #authenticate(context) {
    const isKnown = context.metadata.get('authorization') === `Bearer ${CREDENTIAL}`;
    if (this.isRevoked || !isKnown) throw refusal(context, 'This credential was revoked.');
  }

  async *#connect(requests, context) {
    this.#authenticate(context);
    const link = (this.#link = new EventEmitter());
    const messages = on(link, 'message', { close: ['close'], signal: context.signal });
    this.#receive(requests).catch(() => undefined);
    for await (const [message] of messages) yield message;
  }

  async #receive(requests) {
    const pieces = [];
    for await (const message of requests) {
      const { hello, heartbeat, output, resultOutput, result } = message;
      this.largestMessageBytes = Math.max(this.largestMessageBytes, ConnectRequest.encode(message).finish().length);
      if (hello) this.hellos.push(hello);
      if (hello) this.send({ welcome: { machineName: 'test' } });
      if (heartbeat) this.heartbeats++;
      if (heartbeat) this.send({ heartbeat });
      if (output) this.chunks.push(output);
      if (resultOutput) pieces.push(resultOutput);
      if (!result) continue;
      for (const { isStderr, data } of pieces.splice(0)) {
        const stream = isStderr ? 'stderr' : 'stdout';
        result.outcome[stream] = Buffer.concat([result.outcome[stream], data]);
      }
      this.results.push(result);
      this.#arrivals.emit('result');
      if (this.acknowledges) this.send({ acknowledgedExecutionId: result.executionId });
    }
  }
}

function refusal(context, message: string) {
  context.trailer.set(ERROR_CODE_TRAILER, 'auth.invalid');
  return new ServerError(Status.UNAUTHENTICATED, message);
}
