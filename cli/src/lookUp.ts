// Turns a name into the thing, for the calls that take only an id.
import { allPages } from '@nythronix/kit/allPages';
import { invalid, notFound } from '@nythronix/kit/errors';
import {
  type Channel,
  ChannelServiceDefinition,
  type Preset,
  type Worker,
  WorkerServiceDefinition,
} from '@nythronix/proto/chat';
import { type Machine, MachineServiceDefinition } from '@nythronix/proto/exec';
import { type Operator, OperatorServiceDefinition } from '@nythronix/proto/identity';
import type { Cli } from './cli.ts';

export function pickNamed<Thing extends { id: string; name: string }>(
  kind: string,
  things: Thing[],
  typed: string,
): Thing {
  const wanted = typed.trim().toLowerCase();
  const [found, ...others] = things.filter(({ id, name }) => id === wanted || name.toLowerCase() === wanted);
  if (others.length > 0) throw invalid('request.invalid', `More than one ${kind} is named "${typed}". Give its id.`);
  if (found) return found;
  const known = things.slice(0, 20).map(({ name }) => name);
  throw notFound(`${kind}.not_found`, `No ${kind} is named "${typed}". Known: ${known.join(', ') || 'none'}.`);
}

/** For a field that the server always fills. */
export function present<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new Error("The server's answer is incomplete.");
  return value;
}

export async function channelNamed(cli: Cli, channel: string): Promise<Channel> {
  return present((await cli.client(ChannelServiceDefinition).getChannel({ channel })).channel);
}

export async function channelIdOf(cli: Cli, channel: string | undefined): Promise<string | undefined> {
  return channel && (await channelNamed(cli, channel)).id;
}

export async function workerNamed(cli: Cli, worker: string): Promise<Worker> {
  return present((await cli.client(WorkerServiceDefinition).getWorker({ worker })).worker);
}

export async function allWorkers(cli: Cli): Promise<Worker[]> {
  return (await allPages(cli.client(WorkerServiceDefinition).listWorkers)).flatMap((page) => page.workers);
}

export async function allPresets(cli: Cli): Promise<Preset[]> {
  return (await allPages(cli.client(WorkerServiceDefinition).listPresets)).flatMap((page) => page.presets);
}

export async function allOperators(cli: Cli): Promise<Operator[]> {
  return (await allPages(cli.client(OperatorServiceDefinition).listOperators)).flatMap((page) => page.operators);
}

export async function allMachines(cli: Cli, selector?: string): Promise<Machine[]> {
  const { listMachines } = cli.client(MachineServiceDefinition);
  return (await allPages((page) => listMachines({ ...page, selector }))).flatMap((page) => page.machines);
}

export async function machineNamed(cli: Cli, machine: string): Promise<Machine> {
  return pickNamed('machine', await allMachines(cli), machine);
}

export async function machineIdOf(cli: Cli, machine: string | undefined): Promise<string | undefined> {
  return machine && (await machineNamed(cli, machine)).id;
}
