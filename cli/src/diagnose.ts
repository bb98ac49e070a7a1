import { confinementLabel, confinementProblem } from '@nythronix/kit/common/confinement';
import { once } from 'node:events';
import { isIP } from 'node:net';
import { connect } from 'node:tls';
import { hasCode, isTransient, messageOf, NyxError, Status } from '@nythronix/kit/common/errors';
import { isLoopback } from '@nythronix/kit/client/gatewayClient';
import { PolicyServiceDefinition } from '@nythronix/proto/approval';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import {
  type CheckFailure,
  DiagnosisServiceDefinition,
  type Worker,
  WorkerServiceDefinition,
} from '@nythronix/proto/chat';
import { MachineServiceDefinition } from '@nythronix/proto/exec';
import { SessionServiceDefinition } from '@nythronix/proto/identity';
import { MemoryServiceDefinition } from '@nythronix/proto/memory';
import type { Machine } from '@nythronix/proto/exec';
import type { Cli } from './cli.ts';
import { timeText } from './display/text.ts';
import { allMachines, allWorkers } from './lookUp.ts';
import type { Profile } from './profiles.ts';

const TIMEOUT_MS = 5000;
/** Both are a little longer than the server's own limits. */
const STORES_TIMEOUT_MS = 15_000;
const MODEL_TIMEOUT_MS = 130_000;
const CERTIFICATE_WARNING_DAYS = 14;
const SUPERVISOR_SILENCE_MS = 60_000;

export interface Check {
  name: string;
  finding: string;
  /** What to do. Set only for a failure. */
  advice?: string;
}

export async function diagnose(cli: Cli, { triesModels }: { triesModels: boolean }): Promise<Check[]> {
  const profile = cli.profile();
  const deadline = { timeoutMs: TIMEOUT_MS };
  const [gateway, certificate] = await Promise.all([checkGateway(cli, profile), checkCertificate(profile)]);
  if (gateway.advice) return [gateway, certificate];

  // Each of these reads the service's own tables.
  const services = await Promise.all([
    checkService('svc-chat', cli.client(WorkerServiceDefinition).listWorkers({ pageSize: 1 }, deadline)),
    checkService('svc-exec', cli.client(MachineServiceDefinition).listMachines({ pageSize: 1 }, deadline)),
    checkService('svc-approval', cli.client(PolicyServiceDefinition).getPolicy({}, deadline)),
    checkService('svc-memory', cli.client(MemoryServiceDefinition).listNotes({ workerId: 'none' }, deadline)),
    checkService('svc-audit', cli.client(AuditServiceDefinition).listEvents({ pageSize: 1 }, deadline)),
  ]);
  const [chat, exec] = services;
  const stores = chat.advice ? [] : await checkStores(cli);
  // A check of a model is stored, and nothing can be while MySQL takes no writes.
  const canTry = triesModels && !stores[0]?.advice;
  return [
    gateway,
    certificate,
    ...stores,
    ...services,
    ...(exec.advice ? [] : await checkMachines(cli)),
    ...(chat.advice ? [] : [await checkSupervisor(cli), ...(await checkWorkers(cli, canTry))]),
  ];
}

async function checkGateway(cli: Cli, { server }: Profile): Promise<Check> {
  try {
    const { operator } = await cli.client(SessionServiceDefinition).getSelf({}, { timeoutMs: TIMEOUT_MS });
    return { name: 'gateway', finding: `${server} knows you as ${operator?.email}` };
  } catch (error) {
    const advice = isTransient(error)
      ? `Check that it runs, that MySQL does and has disk space, and that ${server} is its gRPC port.`
      : 'Sign in as a person with nyx login.';
    return { name: 'gateway', finding: messageOf(error), advice };
  }
}

async function checkService(name: string, call: Promise<unknown>): Promise<Check> {
  const error: unknown = await call.then(
    () => undefined,
    (thrown: unknown) => thrown,
  );
  if (!error || (error instanceof NyxError && error.status === Status.NOT_FOUND)) return { name, finding: 'answers' };
  return { name, finding: messageOf(error), advice: `Check that ${name} runs, and read the end of its log.` };
}

async function checkStores(cli: Cli): Promise<Check[]> {
  const check = (name: string, failure?: CheckFailure): Check =>
    failure
      ? {
          name,
          finding: failure.message,
          advice: `Look at ${name}'s disk and log. Until it is mended, machines and workers may show as offline.`,
        }
      : { name, finding: 'takes writes' };
  try {
    const found = await cli.client(DiagnosisServiceDefinition).checkStores({}, { timeoutMs: STORES_TIMEOUT_MS });
    return [check('MySQL', found.mysqlFailure), check('Redis', found.redisFailure)];
  } catch (error) {
    return [{ name: 'stores', finding: messageOf(error), advice: "Read the end of svc-chat's log." }];
  }
}

async function checkCertificate({ server, ca, plaintext }: Profile): Promise<Check> {
  const name = 'certificate';
  if (plaintext) return { name, finding: 'this profile uses no TLS' };
  const { hostname, port } = new URL(`grpc://${server}`);
  const host = hostname.replace(/^\[|\]$/g, '');
  // A loopback profile holds no CA. Nothing is sent: only the dates are read.
  const rejectUnauthorized = Boolean(ca) || !isLoopback(server);
  const socket = connect({
    host,
    port: Number(port),
    ca,
    rejectUnauthorized,
    ALPNProtocols: ['h2'],
    servername: isIP(host) ? undefined : host,
  });
  try {
    await once(socket, 'secureConnect', { signal: AbortSignal.timeout(TIMEOUT_MS) });
    const expiry = new Date(socket.getPeerCertificate().valid_to);
    const isDue = expiry.getTime() - Date.now() < CERTIFICATE_WARNING_DAYS * 86_400_000;
    const advice = isDue ? "Renew it. A private one renews by itself, so read the gateway's log." : undefined;
    return { name, finding: `valid until ${timeText(expiry)}`, advice };
  } catch (error) {
    return {
      name,
      finding: messageOf(error),
      advice: `Check that NYX_PUBLIC_URL names ${host}, and that the profile has the gateway's CA.`,
    };
  } finally {
    socket.destroy();
  }
}

async function checkSupervisor(cli: Cli): Promise<Check> {
  const { lastPollTime } = await cli.client(WorkerServiceDefinition).getSupervisorStatus({});
  const isAlive = lastPollTime && Date.now() - lastPollTime.getTime() < SUPERVISOR_SILENCE_MS;
  return {
    name: 'supervisor',
    finding: lastPollTime ? `last polled at ${timeText(lastPollTime)}` : 'has never polled',
    advice: isAlive ? undefined : 'Check that it runs, and that it and the gateway have the same NYX_SUPERVISOR_TOKEN.',
  };
}

const MAX_NAMED_MACHINES = 5;

async function checkMachines(cli: Cli): Promise<Check[]> {
  const machines = await allMachines(cli);
  if (machines.length === 0)
    return [{ name: 'agents', finding: 'there are none', advice: 'Add a machine with nyx machine enrol.' }];
  const copied = machines.filter(({ conflict }) => conflict);
  const offline = machines.filter(({ conflict, online }) => !conflict && !online);
  return [
    { name: 'agents', finding: `${machines.filter((machine) => machine.online).length} of ${machines.length} online` },
    ...checkConfinement(machines),
    ...failuresOf(
      copied,
      ({ conflict }) => conflict,
      'are copies',
      'Uninstall the agent on the copy, and enrol it afresh.',
    ),
    ...failuresOf(
      offline,
      ({ lastSeenTime }) => `offline since ${timeText(lastSeenTime) || 'enrolment'}`,
      'are offline',
      'On that machine, read journalctl -u nythronix-agent. If it is gone for good, run nyx machine revoke.',
    ),
  ];
}

/** A line for each of the first few machines that share a fault, and one for all the rest. */
function failuresOf(
  machines: Machine[],
  findingOf: (machine: Machine) => string,
  fault: string,
  advice: string,
): Check[] {
  const named = machines
    .slice(0, MAX_NAMED_MACHINES)
    .map((machine) => ({ name: `agent ${machine.name}`, finding: findingOf(machine), advice }));
  if (named.length === machines.length) return named;
  const finding = `${machines.length} in all ${fault}`;
  return [...named, { name: 'more agents', finding, advice: 'See them all with nyx machine list.' }];
}

/** Machines that confine alike share a line. Less than full confinement is no fault: some systems offer no more. */
function checkConfinement(machines: Machine[]): Check[] {
  const namesByFinding = new Map<string, string[]>();
  for (const { name, facts } of machines.filter((machine) => machine.facts?.agentVersion)) {
    const finding = `${confinementLabel(facts)}. ${confinementProblem(facts)}`.trim();
    namesByFinding.set(finding, [...(namesByFinding.get(finding) ?? []), name]);
  }
  return [...namesByFinding].map(([finding, names]) => {
    const more = names.length > MAX_NAMED_MACHINES ? ` and ${names.length - MAX_NAMED_MACHINES} more` : '';
    return { name: `reads on ${names.slice(0, MAX_NAMED_MACHINES).join(', ')}${more}`, finding };
  });
}

/** What came of a worker's tool call: that it was made, that the caller may not ask for one, or why it failed. */
type Trial = 'passed' | 'forbidden' | { failure: string };

async function checkWorkers(cli: Cli, triesModels: boolean): Promise<Check[]> {
  const ready = triesModels ? (await allWorkers(cli)).filter(({ online, model }) => online && model) : [];
  const trials = new Map(await Promise.all(ready.map(async ({ id }) => [id, await tryModel(cli, id)] as const)));
  // Listed afterwards, since a check that passes clears an earlier problem.
  return (await allWorkers(cli)).map((worker) => checkWorker(worker, trials.get(worker.id)));
}

async function tryModel(cli: Cli, worker: string): Promise<Trial> {
  try {
    const { failure } = await cli
      .client(DiagnosisServiceDefinition)
      .checkModel({ worker }, { timeoutMs: MODEL_TIMEOUT_MS });
    return failure ? { failure: failure.message } : 'passed';
  } catch (error) {
    return hasCode(error, 'auth.forbidden') ? 'forbidden' : { failure: messageOf(error) };
  }
}

function checkWorker(worker: Worker, trial?: Trial): Check {
  const name = `worker ${worker.name}`;
  if (worker.desiredState !== 'DESIRED_STATE_RUNNING') return { name, finding: 'stopped, as asked' };
  if (!worker.online)
    return {
      name,
      finding: `offline. ${worker.observedReason}`.trim(),
      advice: "Read the supervisor's log, then the worker's.",
    };
  const advice =
    "Give the supervisor the right LITELLM_BASE_URL, LITELLM_API_KEY and LITELLM_MODEL, or mend this organization's entry in its profiles or skills file.";
  if (!worker.model)
    return { name, finding: `has no model. ${worker.problem || worker.observedReason}`.trim(), advice };
  if (typeof trial === 'object')
    return { name, finding: `${worker.model} failed a trial tool call. ${trial.failure}`, advice };
  if (worker.problem) return { name, finding: worker.problem, advice };
  const proof = { passed: 'made a tool call', forbidden: 'only an operator may try', untried: 'was not tried' };
  return { name, finding: `online, on ${worker.model}, which ${proof[trial ?? 'untried']}` };
}
