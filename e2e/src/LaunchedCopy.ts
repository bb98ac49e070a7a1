import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import type { Environment } from '@nythronix/deploy/mesh/processSpecs';
import { baseEnvironment } from '@nythronix/deploy/processes/baseEnvironment';
import { ProcessGroup } from '@nythronix/deploy/processes/ProcessGroup';
import { connectGateway, type GatewayConnection } from '@nythronix/kit/client/gatewayClient';
import { atEndOfFile } from './cleanups.ts';
import { eventually } from './eventually.ts';
import { freePort } from './freePort.ts';
import { processTree } from './processTree.ts';
import { type CommandResult, runCommand } from './runCommand.ts';
import { temporaryFolder } from './temporaryFolder.ts';

export const NYTHRONIX = join(CHECKOUT, 'bin/nythronix.mjs');
const START_TIMEOUT_MS = 240_000;
const STOP_GRACE_MS = 60_000;

export type CopySettings = Environment & Record<'NYX_DATA_DIR' | 'NYX_PORT' | 'NYX_GRPC_PORT', string>;

/** A new data folder and free ports. */
export async function copySettings(overrides: Environment = {}): Promise<CopySettings> {
  return {
    NYX_DATA_DIR: join(temporaryFolder(), 'data'),
    NYX_PORT: String(await freePort()),
    NYX_GRPC_PORT: String(await freePort()),
    NYX_MYSQL_ENGINE: process.env.NYX_MYSQL_ENGINE,
    XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
    ...overrides,
  };
}

/** Runs a `nythronix` command to its end. */
export function nythronix(args: string[], env: Environment): Promise<CommandResult> {
  return runCommand(process.execPath, [NYTHRONIX, ...args], { env });
}

/** The whole product, started as a user starts it. It is stopped at the end of the test file. */
export class LaunchedCopy {
  readonly profilePath: string;
  readonly process: ProcessGroup;
  /** All that it has printed. */
  output = '';
  readonly #lifelineEnd: string;

  constructor(settings: CopySettings, [command, ...args] = [process.execPath, NYTHRONIX], cwd = CHECKOUT) {
    this.profilePath = join(settings.NYX_DATA_DIR, 'cli.json');
    this.#lifelineEnd = ['nythronix', command, ...args].join(' ');
    const env = { ...baseEnvironment(), ...settings };
    this.process = new ProcessGroup({ command, args, env, cwd }, (line) => (this.output += `${line}\n`));
    atEndOfFile(async () => {
      await this.stop();
      await this.process.sweep(0);
    });
  }

  async printed(text: string, timeoutMs = START_TIMEOUT_MS): Promise<this> {
    await eventually(() => this.output.includes(text) || !this.process.isRunning, { timeoutMs }).catch(() => {});
    if (!this.output.includes(text)) throw new Error(`It never printed "${text}", only:\n${this.output}`);
    return this;
  }

  /** Waits for the last line of the message that says so. */
  ready(timeoutMs?: number): Promise<this> {
    return this.printed('Press Ctrl-C to stop.', timeoutMs);
  }

  /** A connection with the profile that it wrote. */
  owner(): GatewayConnection {
    const { server, token } = JSON.parse(readFileSync(this.profilePath, 'utf8')) as { server: string; token: string };
    const connection = connectGateway({ server }, token);
    atEndOfFile(() => connection.close());
    return connection;
  }

  /** Presses Ctrl-C, waits for it to end, and returns the command lines of what it left running. */
  async interrupt(): Promise<string[]> {
    // The shell that ties it to the test run is ours, not its own.
    const started = processTree(this.process.pid!).filter(
      ({ commandLine }) => !commandLine.endsWith(this.#lifelineEnd),
    );
    process.kill(-this.process.pid!, 'SIGINT');
    await this.process.exited;
    return started.filter((seen) => seen.isAlive()).map(({ commandLine }) => commandLine);
  }

  stop(): Promise<void> {
    return this.process.terminate(STOP_GRACE_MS);
  }
}
