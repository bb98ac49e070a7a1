import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { atEndOfFile } from './cleanups.ts';
import { StandInContainer } from './StandInContainer.ts';
import { temporaryFolder } from './temporaryFolder.ts';

export interface CreateBody {
  Image: string;
  Cmd: string[];
  Env: string[];
  User: string;
  Labels: Record<string, string>;
  HostConfig: Record<string, unknown>;
}

interface Container {
  id: string;
  name: string;
  body: CreateBody;
  process?: StandInContainer;
  isOutOfMemory?: boolean;
}

type Answer = [status: number, body?: object | string];

/**
 * The part of the Docker Engine API that the supervisor uses, on a Unix socket, with the statuses of its reference.
 * A container is a plain process in `workFolder`, so nothing here shows that the engine isolates it.
 */
export class MockDockerEngine {
  readonly socketPath = join(temporaryFolder(), 'docker.sock');
  readonly containers = new Map<string, Container>();
  readonly images = new Set(['nythronix']);
  readonly pullableImages = new Set<string>();
  /** Unset: every network exists. */
  networks?: string[];
  apiVersions = { oldest: '1.44', newest: '1.52' };
  /** Stands for the image's working folder. */
  workFolder = CHECKOUT;

  readonly #server = createServer((request, response) => void this.#serve(request, response));

  /** It stops at the end of the test file, and ends its containers. */
  static async start(): Promise<MockDockerEngine> {
    const engine = new MockDockerEngine();
    await once(engine.#server.listen(engine.socketPath), 'listening');
    atEndOfFile(async () => {
      engine.#server.close().closeAllConnections();
      for (const container of engine.containers.values()) await container.process?.end(0);
    });
    return engine;
  }

  get env(): { DOCKER_HOST: string } {
    return { DOCKER_HOST: `unix://${this.socketPath}` };
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [status, body] = await this.#answer(request).catch((error: Error) => refusal(500, error.message));
    const isRaw = body === undefined || typeof body === 'string' || Buffer.isBuffer(body);
    response.writeHead(status, isRaw ? {} : { 'content-type': 'application/json' });
    response.end(isRaw ? body : JSON.stringify(body));
  }

  async #answer(request: IncomingMessage): Promise<Answer> {
    const { pathname, searchParams: query } = new URL(request.url ?? '', 'http://engine');
    const { oldest, newest } = this.apiVersions;
    if (pathname === '/version') return [200, { ApiVersion: newest, MinAPIVersion: oldest }];
    const [, version = '', path] = /^\/v(\d\.\d\d)(.*)/.exec(pathname) ?? [];
    if (version < oldest || version > newest) return refusal(400, `client version ${version} is not supported`);

    const route = `${request.method} ${path}`;
    if (route === 'GET /containers/json') return this.#list(query);
    if (route === 'POST /containers/create') return this.#create(query, (await json(request)) as CreateBody);
    if (route === 'POST /images/create') return this.#pull(query);

    const [, key, action = ''] = /^\/containers\/([^/]+)(.*)/.exec(path ?? '') ?? [];
    const container = [...this.containers.values()].find(({ id, name }) => key === id || key === name);
    if (!container) return refusal(404, `No such container: ${key}`);
    return this.#act(`${request.method} ${action}`.trim(), container, query);
  }

  #list(query: URLSearchParams): Answer {
    const { label = [] } = JSON.parse(query.get('filters') ?? '{}') as { label?: string[] };
    const hasLabels = ({ body }: Container): boolean =>
      label.every((wanted) => Object.entries(body.Labels).some((pair) => pair.join('=') === wanted));
    const listed = [...this.containers.values()]
      .filter((container) => hasLabels(container) && (isOn(query, 'all') || stateOf(container) === 'running'))
      .map((container) => ({ Id: container.id, Labels: container.body.Labels, State: stateOf(container) }));
    return [200, listed];
  }

  #create(query: URLSearchParams, body: CreateBody): Answer {
    const name = query.get('name') ?? '';
    if (!/^[a-zA-Z0-9][\w.-]+$/.test(name)) return refusal(400, `Invalid container name (${name})`);
    if (!this.images.has(body.Image)) return refusal(404, `No such image: ${body.Image}`);
    if (this.containers.has(name)) return refusal(409, `Conflict. The container name "/${name}" is already in use`);
    const id = randomBytes(32).toString('hex');
    this.containers.set(name, { id, name, body });
    return [201, { Id: id, Warnings: [] }];
  }

  #pull(query: URLSearchParams): Answer {
    const image = `${query.get('fromImage')}:${query.get('tag')}`.replace(/:latest$/, '');
    const isFound = this.pullableImages.has(image);
    if (isFound) this.images.add(image);
    const message = `manifest for ${image} not found`;
    const last = isFound ? { status: 'Download complete' } : { error: message, errorDetail: { message } };
    return [200, [{ status: `Pulling from ${image}` }, last].map((event) => `${JSON.stringify(event)}\r\n`).join('')];
  }

  async #act(action: string, container: Container, query: URLSearchParams): Promise<Answer> {
    const { body, process, name, isOutOfMemory = false } = container;
    const isRunning = stateOf(container) === 'running';
    switch (action) {
      case 'POST /start': {
        if (isRunning) return [304];
        const network = String(body.HostConfig['NetworkMode']);
        if (this.networks?.includes(network) === false) return refusal(404, `network ${network} not found`);
        const env = Object.fromEntries(body.Env.map((pair) => pair.split(/=(.*)/s, 2) as [string, string]));
        container.process = new StandInContainer(body.Cmd, env, this.workFolder);
        return [204];
      }
      case 'POST /stop':
        await process?.end(Number(query.get('t') ?? 10));
        return [isRunning ? 204 : 304];
      case 'DELETE':
        if (isRunning && !isOn(query, 'force')) return refusal(409, 'cannot remove a running container');
        await process?.end(0);
        this.containers.delete(name);
        return [204];
      case 'GET /json':
        return [200, { State: { Status: stateOf(container), ExitCode: process?.exitCode, OOMKilled: isOutOfMemory } }];
      case 'GET /logs':
        return [200, Buffer.concat((process?.output ?? []).flatMap(frameOf))];
      default:
        return refusal(404, 'page not found');
    }
  }
}

function refusal(status: number, message: string): Answer {
  return [status, { message }];
}

function isOn(query: URLSearchParams, name: string): boolean {
  return ['1', 'true'].includes(query.get(name) ?? '');
}

function stateOf({ process }: Container): string {
  if (!process) return 'created';
  return process.exitCode === undefined ? 'running' : 'exited';
}

function frameOf({ stream, data }: { stream: number; data: Buffer }): Buffer[] {
  const header = Buffer.alloc(8);
  header.writeUInt8(stream, 0);
  header.writeUInt32BE(data.length, 4);
  return [header, data];
}
