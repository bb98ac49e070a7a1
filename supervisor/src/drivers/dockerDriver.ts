import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { type Phrase, phrase } from '@nythronix/kit/common/phrase';
import Docker from 'dockerode';
import { commandFor } from './commandFor.ts';
import { identityIn, labelsOf, nameOf } from './copyNames.ts';
import type { ContainerTemplate, Copy, CopyIdentity, CopySpec, Driver } from './driver.ts';
import { exitedWith, exitReason, LOG_TAIL_BYTES } from './exitReason.ts';
import { ENGINE_HOST } from './withHostNetwork.ts';

/** Keeps two installations on one engine from removing each other's workers. */
const NETWORK_LABEL = 'nythronix/network';
const STOP_GRACE_SECS = 3;
const SILENCE_LIMIT_MS = 60_000;
const MAX_PROCESSES = 256;
const NOT_MODIFIED = 304;
const NOT_FOUND = 404;
const CONFLICT = 409;

/** Runs each worker in a container with no rights, on a network of its own. DOCKER_HOST names the engine. */
export class DockerDriver implements Driver {
  readonly setUp: unknown;
  private readonly template: ContainerTemplate;
  private readonly network: string;
  private readonly options: Docker.DockerOptions;

  constructor(template: ContainerTemplate, network: string, options: Docker.DockerOptions = {}) {
    this.setUp = template;
    this.template = template;
    this.network = network;
    this.options = { timeout: SILENCE_LIMIT_MS, ...options };
  }

  async list(): Promise<Copy[]> {
    const engine = await this.connect();
    const filters = { label: [`${NETWORK_LABEL}=${this.network}`] };
    const copies: Copy[] = [];
    for (const { Id, Labels, State } of await engine.listContainers({ all: true, filters })) {
      const copy = identityIn(Labels);
      if (!copy) continue;
      if (State !== 'exited' && State !== 'dead') {
        copies.push(copy);
        continue;
      }
      const reason = await explainExit(engine.getContainer(Id)).catch(unless(NOT_FOUND));
      if (reason) copies.push({ ...copy, exitReason: reason });
    }
    return copies;
  }

  async start(spec: CopySpec): Promise<void> {
    const engine = await this.connect();
    const create = (): Promise<Docker.Container> => engine.createContainer(this.containerFor(spec));
    let container = await create().catch(unless(NOT_FOUND));
    if (!container) {
      await pull(engine, this.template.image);
      container = await create();
    }
    try {
      await container.start();
    } catch (error) {
      await container.remove({ force: true });
      throw error;
    }
  }

  async remove(copy: CopyIdentity): Promise<void> {
    const container = (await this.connect()).getContainer(nameOf(copy));
    await container.stop({ t: STOP_GRACE_SECS }).catch(unless(NOT_MODIFIED, NOT_FOUND));
    // A conflict means that another supervisor is removing it.
    await container.remove({ force: true, v: true }).catch(unless(NOT_FOUND, CONFLICT));
  }

  /** Asks for the API version each time, because an upgrade of the engine can drop the one in use. */
  private async connect(): Promise<Docker> {
    const { ApiVersion } = await new Docker(this.options).version();
    return new Docker({ ...this.options, version: `v${ApiVersion}` });
  }

  private containerFor({ env, program, ...copy }: CopySpec): Docker.ContainerCreateOptions {
    const { image, command, memoryMib } = this.template;
    return {
      name: nameOf(copy),
      Image: image,
      Cmd: commandFor(program, command),
      Env: Object.entries({ HOME: '/tmp', ...this.template.env, ...env }).map(([name, value]) => `${name}=${value}`),
      User: '1000:1000',
      Labels: { ...labelsOf(copy), [NETWORK_LABEL]: this.network },
      HostConfig: {
        NetworkMode: this.network,
        // Only Docker Desktop knows this name by itself.
        ExtraHosts: [`${ENGINE_HOST}:host-gateway`],
        Init: true,
        ReadonlyRootfs: true,
        // MCP servers started by npx unpack themselves here.
        Tmpfs: { '/tmp': 'rw,exec,nosuid,nodev,size=256m' },
        CapDrop: ['ALL'],
        SecurityOpt: ['no-new-privileges:true'],
        Memory: memoryMib * 2 ** 20,
        MemorySwap: memoryMib * 2 ** 20,
        PidsLimit: MAX_PROCESSES,
        LogConfig: { Type: 'local', Config: {} },
      },
    };
  }
}

function unless(...statuses: number[]): (error: { statusCode?: number }) => undefined {
  return (error) => {
    if (!statuses.includes(error.statusCode ?? 0)) throw error;
  };
}

async function pull(engine: Docker, image: string): Promise<void> {
  const follow = promisify(engine.modem.followProgress.bind(engine.modem));
  // The engine answers 200 first, so a failure is one of the events.
  const events = (await follow(await engine.pull(image))) as { error?: string }[];
  const failure = events.find((event) => event.error);
  if (failure) throw new Error(`The image ${image} cannot be pulled: ${failure.error}`);
}

async function explainExit(container: Docker.Container): Promise<Phrase> {
  const { State } = await container.inspect();
  if (State.OOMKilled) return phrase('copy.out_of_memory');

  const frames = Readable.from([await container.logs({ stdout: true, stderr: true, tail: 50 })]);
  const lines = new PassThrough();
  container.modem.demuxStream(frames, lines, lines);
  frames.once('end', () => lines.end());
  return exitReason(exitedWith(State.ExitCode), (await text(lines)).slice(-LOG_TAIL_BYTES));
}
