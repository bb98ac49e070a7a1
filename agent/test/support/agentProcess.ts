import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { buildProduct } from '@nythronix/deploy/build/buildProduct';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { ENROL_TOKEN, StandIn } from './standIn.ts';

const BUNDLE = join(import.meta.dirname, '../../../dist/agent/nythronix-agent.cjs');
let building;

interface AgentOptions {
  env?: Record<string, string>;
  /** What the agent is started through, such as `unshare`. It must end by exec'ing its arguments. */
  through?: string[];
  args?: string[];
}

/** The built agent as a process. It is stopped at the end of the test file. */
export class AgentProcess {
  readonly folder: string;
  logs = '';
  child;
  exited;
  #options: AgentOptions;

  constructor(port: number, options: AgentOptions = {}) {
    this.folder = options.env?.NYX_AGENT_DIR ?? join(temporaryFolder(), 'agent');
    const env = { NYX_SERVER: `127.0.0.1:${port}`, NYX_AGENT_DIR: this.folder, NYX_ENROL_TOKEN: ENROL_TOKEN };
    this.#options = { ...options, env: { PATH: process.env.PATH, ...env, ...options.env } };
    atEndOfFile(() => this.end('SIGTERM'));
  }

  async start() {
    await (building ??= buildProduct({ web: false }));
    const { through = [], args = [], env } = this.#options;
    const [program, ...rest] = [...through, process.execPath, BUNDLE, ...args];
    this.child = spawn(program, rest, { env });
    for (const stream of [this.child.stdout, this.child.stderr]) stream.on('data', (data) => (this.logs += data));
    this.exited = once(this.child, 'close').then(([code]) => code);
    return this;
  }

  end(signal: NodeJS.Signals) {
    this.child?.kill(signal);
    return this.exited;
  }
}

export async function startStandIn() {
  const server = await StandIn.start();
  atEndOfFile(() => server.stop());
  return server;
}

export async function connectedAgent(options: AgentOptions = {}, standIn?: StandIn) {
  const server = standIn ?? (await startStandIn());
  const agent = await new AgentProcess(server.port, options).start();
  const hello = await server
    .nextHello(() => undefined)
    .catch(() => Promise.reject(new Error(`The agent did not connect. It logged:\n${agent.logs}`)));
  return { server, agent, hello };
}
