import { type ChildProcess, spawn, type StdioOptions } from 'node:child_process';
import { closeSync, fchownSync, writeSync } from 'node:fs';
import { constants } from 'node:os';
import { pause } from '@nythronix/kit/client/running';
import { SYSTEM_PATH } from '@nythronix/policy/systemPath';
import { type Account, asAccount } from './account.ts';
import { isInstalled } from './ask.ts';
import { endSessions } from './endSessions.ts';
import type { Output } from './output.ts';
import { readPipe } from './readPipe.ts';
import type { Pipe, PipeSupply } from './pipeSupply.ts';

export const TERMINATED_EXIT_CODE = 128 + constants.signals.SIGTERM;
const KILLED_EXIT_CODE = 128 + constants.signals.SIGKILL;
const CANNOT_RUN_EXIT_CODE = 126;
const NOT_FOUND_EXIT_CODE = 127;
/** How long an ended process is given to be reaped. */
const REAP_MS = 500;

export interface Program {
  argv: string[];
  env?: Record<string, string>;
  cwd?: string;
  mergeStderr?: boolean;
  mayGainPrivileges?: boolean;
}

interface Started {
  pid?: number;
  exitCode: Promise<number>;
}

/** Runs programs as the account, each in a session of its own, with no terminal, no input and a clean environment. */
export class Runner {
  readonly account: Account;
  readonly #pipes: PipeSupply;

  constructor(account: Account, pipes: PipeSupply) {
    this.account = account;
    this.#pipes = pipes;
  }

  /** Runs approved text, exactly as it is. */
  runScript(script: string, output: Output, signal: AbortSignal): Promise<number> {
    if (script.includes('\0')) throw new Error('It holds a NUL character.');
    return this.runPipeline([{ argv: ['bash', '-c', '--', script], mayGainPrivileges: true }], output, signal);
  }

  /** Joins the programs as `|` does, and gives the last one's exit code. The signal ends them and all they started. */
  async runPipeline(programs: Program[], output: Output, signal: AbortSignal): Promise<number> {
    const pipes = await this.#pipes.take(programs.length + 1);
    const [errors, ...outputs] = pipes as [Pipe, ...Pipe[]];
    const { switchTo } = this.account;
    // Opening /dev/stderr checks who owns the pipe.
    if (switchTo) for (const { readFd } of pipes) fchownSync(readFd, switchTo.uid, switchTo.gid);

    const started = outputs.map(({ writeFd }, index): Started => {
      if (signal.aborted) return { exitCode: Promise.resolve(TERMINATED_EXIT_CODE) };
      const program = programs[index]!;
      const stdin = outputs[index - 1]?.readFd ?? 'ignore';
      return this.#start(program, [stdin, writeFd, program.mergeStderr ? writeFd : errors.writeFd], (complaint) =>
        program.mergeStderr ? writeSync(writeFd, complaint) : output.stderr.write(complaint),
      );
    });
    for (const { writeFd } of pipes) closeSync(writeFd);
    for (const { readFd } of outputs.slice(0, -1)) closeSync(readFd);

    const readers = [readPipe(outputs.at(-1)!.readFd, output.stdout), readPipe(errors.readFd, output.stderr)];
    const exitCode = await waitForAll(started, signal);
    // A background child may hold a pipe for ever. Closing it would kill that child at its next write.
    const discard = (fd: number): void => {
      this.#spawn({ argv: ['cat'] }, [fd, 'ignore', 'ignore']).on('error', () => undefined);
    };
    await Promise.all(readers.map((reader) => reader.finish(discard)));
    return exitCode;
  }

  #start(program: Program, stdio: StdioOptions, complain: (message: Buffer) => void): Started {
    const [name = ''] = program.argv;
    const fail = (exitCode: number, cause: string): Started => {
      complain(Buffer.from(`${name}: ${cause}\n`));
      return { exitCode: Promise.resolve(exitCode) };
    };
    if (!isInstalled(name)) return fail(NOT_FOUND_EXIT_CODE, 'command not found');
    try {
      const child = this.#spawn(program, stdio).on('error', () => undefined);
      if (!child.pid) return fail(CANNOT_RUN_EXIT_CODE, 'cannot start: its folder is closed, or resources ran out');
      const exitCode = new Promise<number>((resolve) =>
        child.once('exit', (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0))),
      );
      return { pid: child.pid, exitCode };
    } catch (error) {
      return fail(CANNOT_RUN_EXIT_CODE, `cannot start: ${(error as NodeJS.ErrnoException).code}`);
    }
  }

  #spawn({ argv, env, cwd = this.account.cwd, mayGainPrivileges = false }: Program, stdio: StdioOptions): ChildProcess {
    const { name, home, switchTo } = this.account;
    // Root could enter a folder that is closed to the account, so the account enters it itself.
    const entersItself = switchTo && cwd !== this.account.cwd;
    const inFolder = entersItself ? ['env', '-C', cwd, ...argv] : argv;
    const [program = '', ...args] = asAccount(this.account, inFolder, { mayGainPrivileges });
    return spawn(program, args, {
      stdio,
      detached: true,
      cwd: entersItself ? '/' : cwd,
      env: {
        PATH: SYSTEM_PATH,
        HOME: home,
        USER: name,
        LOGNAME: name,
        LANG: 'C.UTF-8',
        TERM: 'dumb',
        PAGER: 'cat',
        ...env,
      },
    });
  }
}

async function waitForAll(started: Started[], signal: AbortSignal): Promise<number> {
  const exited = Promise.all(started.map(({ exitCode }) => exitCode)).then((codes) => codes.at(-1) ?? 0);
  let onAbort = (): void => undefined;
  const aborted = new Promise<void>((resolve) => (onAbort = resolve));
  signal.addEventListener('abort', onAbort);
  await Promise.race([exited, aborted]);
  signal.removeEventListener('abort', onAbort);
  if (!signal.aborted) return exited;

  await endSessions(started.flatMap(({ pid }) => pid ?? []));
  return Promise.race([exited, pause(REAP_MS).then(() => KILLED_EXIT_CODE)]);
}
