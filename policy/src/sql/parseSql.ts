// The parsers take about 30 MiB, which only the end of a process gives back. So they live in one that starts with the
// first query and ends when idle. A thread talks to it, which lets a synchronous caller wait for the answer.
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { PARSER_THREAD_PATH } from './parserThreadPath.ts';

export type Dialect = 'postgresql' | 'mysql';
export type Parsed = { tree: unknown } | { error: string };

interface Thread {
  worker: Worker;
  port: MessagePort;
  answered: Int32Array;
  retirement: NodeJS.Timeout;
}

const IDLE_MS = 20_000;
const MAX_WAIT_MS = 5000;
const MAX_REMEMBERED = 64;

let thread: Thread | undefined;
let warming: Promise<unknown> | undefined;
/** One command is judged several times on its way. */
const remembered = new Map<string, Parsed>();

export function parseSql(dialect: Dialect, sql: string): Parsed {
  const key = `${dialect} ${sql}`;
  const known = remembered.get(key);
  if (known) return known;

  const { port, answered, retirement } = (thread ??= start());
  retirement.refresh();
  Atomics.store(answered, 0, 0);
  port.postMessage({ dialect, sql });
  if (Atomics.wait(answered, 0, 0, MAX_WAIT_MS) === 'timed-out') {
    stop();
    return { error: 'timeout' };
  }
  const { json, error = '' } = receiveMessageOnPort(port)!.message as { json?: string; error?: string };
  const parsed = json === undefined ? { error } : { tree: JSON.parse(json) as unknown };
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  remembered.set(key, parsed);
  return parsed;
}

/** Starts the parsers if the command may need them, so that judging it does not hold up the event loop meanwhile. */
export async function prepareSqlParsers(command: string): Promise<void> {
  if (!/\b(psql|mysql|mariadb)\s+(\S+\s+){0,20}-/.test(command)) return;
  (thread ??= start()).retirement.refresh();
  await warming;
}

function start(): Thread {
  const { port1: port, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(PARSER_THREAD_PATH, {
    workerData: { port: port2, answered },
    transferList: [port2],
    execArgv: [],
  });
  warming = new Promise((resolve) => {
    worker.once('message', resolve).once('exit', resolve);
    worker.once('error', (error) => process.emitWarning(error));
  }).then(() => worker.unref());
  worker.once('exit', () => thread?.worker === worker && stop());
  return { worker, port, answered, retirement: setTimeout(stop, IDLE_MS).unref() };
}

function stop(): void {
  clearTimeout(thread?.retirement);
  thread?.worker.postMessage('stop');
  thread = undefined;
  remembered.clear();
}
