// Limits, credentials and filters must be set in a child between fork and exec, where no JavaScript can run. So the
// child is given a list of calls instead: each is a context of makecontext(3), linked to the next. As with posix_spawn,
// it borrows the agent's memory, and the agent waits, until the exec. Nothing is copied.
import { constants } from 'node:os';
import { type Argument, inMemory, type Libc, systemError, wordOf, words64 } from './libc.ts';

export type Syscall = [name: string, ...args: Argument[]];

/** What a child does before it runs its program, in this order. */
export interface Preparation {
  /** The program runs even if these fail. */
  optional: Syscall[];
  /** If one of these fails, it does not. */
  required: Syscall[];
  /** Optional too. They come last because they slow the child down, and the agent is waiting. */
  last?: Syscall[];
  /** Four bytes that get the child's pid before any of the calls is made. */
  pidSlot?: Buffer;
}

type Call = [symbol: string, ...args: (number | Buffer)[]];

const CLONE_VM = 0x100;
const CLONE_VFORK = 0x4000;
const CLONE_PARENT_SETTID = 0x100000;
const CLONE_FLAGS = CLONE_VM | CLONE_VFORK | CLONE_PARENT_SETTID | constants.signals.SIGCHLD;
const SIG_SETMASK = 2;
const SIGSET_BYTES = 128;
/** sizeof(ucontext_t), rounded up. */
const CONTEXT_BYTES = { x64: 1024, arm64: 4608 };
const STACK_BYTES = 2048;
/** Where ucontext_t has uc_link, uc_stack.ss_sp and uc_stack.ss_size, on both CPUs. */
const [LINK_OFFSET, STACK_OFFSET, STACK_SIZE_OFFSET] = [8, 16, 32];
/** Those that Node ignores or handles. A program would inherit the first, and a handler must not run in the child. */
const RESET_SIGNALS = ['SIGPIPE', 'SIGXFSZ', 'SIGHUP', 'SIGINT', 'SIGTERM', 'SIGUSR1', 'SIGCHLD'] as const;

/** Starts a program and gives its pid, or throws why it did not start. The caller reaps it. */
export type SpawnWith = (path: string, argv: string[], env: string[], preparation: Preparation) => number;

export function createSpawnWith(libc: Libc): SpawnWith {
  const contextBytes = CONTEXT_BYTES[libc.cpu];
  const slotBytes = contextBytes + STACK_BYTES;
  const errno = libc.errnoAddress();
  const allSignals = Buffer.alloc(SIGSET_BYTES, 0xff);
  const defaultAction = words64(0, 0, 0, 0);
  let slots = Buffer.alloc(0);

  function withSignalsBlocked<Result>(mask: Buffer, work: () => Result): Result {
    const before = Buffer.alloc(SIGSET_BYTES);
    libc.call('sigprocmask', SIG_SETMASK, mask, before);
    try {
      return work();
    } finally {
      libc.call('sigprocmask', SIG_SETMASK, before, 0);
    }
  }

  /** A context carries a signal mask, which is in force for its call. */
  function templateWith(mask: Buffer): Buffer {
    const context = Buffer.allocUnsafeSlow(contextBytes).fill(0);
    withSignalsBlocked(mask, () => libc.call('getcontext', context));
    return context;
  }
  const [blocked, unblocked] = [templateWith(allSignals), templateWith(Buffer.alloc(SIGSET_BYTES))];

  /** Lays the calls out after a first slot, which is the stack that the child is born on. */
  function link(calls: Call[]): number {
    const size = (calls.length + 1) * slotBytes;
    if (slots.length < size) slots = Buffer.allocUnsafeSlow(size);
    const base = wordOf(slots);
    for (const [index, [symbol, ...args]] of calls.entries()) {
      const at = (index + 1) * slotBytes;
      (symbol === 'execve' ? unblocked : blocked).copy(slots, at);
      slots.writeBigUInt64LE(BigInt(base + at + slotBytes), at + LINK_OFFSET);
      slots.writeBigUInt64LE(BigInt(base + at + contextBytes), at + STACK_OFFSET);
      slots.writeBigUInt64LE(BigInt(STACK_BYTES), at + STACK_SIZE_OFFSET);
      libc.call('makecontext', base + at, libc.symbol(symbol), args.length, ...args);
    }
    return base + slotBytes;
  }

  /** The kernel refuses some calls unless their unused arguments are zero. */
  function toCall([name, ...args]: Syscall): Call {
    return ['syscall', libc.numberOf(name), ...Array.from({ length: 6 }, (_, index) => inMemory(args[index] ?? 0))];
  }
  const resetSignals = RESET_SIGNALS.map((name) =>
    toCall(['rt_sigaction', constants.signals[name], defaultAction, 0, 8]),
  );

  return (path, argv, env, { optional, required, last = [], pidSlot }) => {
    const [argvList, envList] = [stringList(argv), stringList(env)];
    // The list of calls has no branches. Instead, errno is copied over the null pointer that ends argv: after any
    // failure that is a bad address, and the kernel refuses the exec.
    const setUpError = argvList.subarray(argv.length * 8);
    const execError = words64(0);
    const calls: Call[] = [
      ...resetSignals,
      ...optional.map(toCall),
      ['memset', errno, 0, 4],
      ...required.map(toCall),
      ['memcpy', setUpError, errno, 4],
      ...last.map(toCall),
      ['execve', inMemory(path), argvList, envList],
      ['memcpy', execError, errno, 4],
      ['_exit', 127],
    ];
    const first = link(calls);
    const pid = withSignalsBlocked(allSignals, () =>
      libc.call('clone', libc.symbol('setcontext'), first, CLONE_FLAGS, first, pidSlot ?? words64(0)),
    );
    calls.length = 0; // This keeps their buffers from being collected until now.
    if (pid < 0) throw new Error('the system has no room for another process');
    if (execError.readInt32LE() === 0) return pid;
    libc.call('waitpid', pid, 0, 0);
    const setUpErrno = setUpError.readInt32LE();
    throw setUpErrno ? systemError('its set-up', setUpErrno) : systemError('exec', execError.readInt32LE());
  };
}

/** Pointers to the strings, a null pointer, and then the strings themselves. */
function stringList(strings: string[]): Buffer {
  let at = (strings.length + 1) * 8;
  const list = Buffer.alloc(strings.reduce((size, text) => size + Buffer.byteLength(text) + 1, at));
  const base = wordOf(list);
  for (const [index, text] of strings.entries()) {
    if (text.includes('\0')) throw new Error('an argument holds a NUL character');
    list.writeBigUInt64LE(BigInt(base + at), index * 8);
    at += list.write(text, at) + 1;
  }
  return list;
}
