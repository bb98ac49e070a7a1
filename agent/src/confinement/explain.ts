// The kernel tells a program why it refused, and nobody else. So the agent goes by what the program then said.
import { constants } from 'node:os';
import type { Power } from '@nythronix/policy/reads/needs';
import type { Program } from '../system/runner.ts';
import type { Caps } from './restrictor.ts';

export type ReadCause = 'read.memory_cap' | 'read.temporary_cap' | 'read.confined' | 'read.partial';

export interface Ran {
  program: Program;
  withheld: Power[];
  isLandlocked: boolean;
  /** Unset while it runs. */
  exitCode?: number;
}

const exitCodeOf = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];
const OUT_OF_MEMORY =
  /memory exhausted|out of memory|(cannot|can't|could not|failed to) allocate|MemoryError|bad_alloc|memory allocation|allocation fail/i;
const REFUSED = /Read-only file system|Operation not permitted|Bad system call/i;
const DENIED = /Permission denied|Operation not permitted|must be root|insufficient permissions|not seeing messages/i;
const NO_CONNECTION = /could(n't| not) (connect|resolve)|failure in name resolution/i;

/** Why a read's result is not what the same command would give in a root shell, if that can be told. */
export function causeOf(ran: Ran[], messages: string): ReadCause | undefined {
  const failed = ran.filter(({ exitCode }) => exitCode && exitCode !== exitCodeOf('SIGPIPE'));
  if (failed.some(({ exitCode }) => exitCode === exitCodeOf('SIGXFSZ'))) return 'read.temporary_cap';
  // A line that `grep 2>&1` found in a log is no message of grep's.
  const said = ({ program }: Ran, pattern: RegExp): boolean =>
    messages.split('\n').some((line) => pattern.test(line) && (!program.mergeStderr || isFrom(program, line)));

  if (failed.some((one) => said(one, OUT_OF_MEMORY))) return 'read.memory_cap';
  if (failed.some((one) => said(one, /File too large|File size limit exceeded/i))) return 'read.temporary_cap';
  // Without its power, a program that lists descriptors leaves other users' out and says nothing.
  const isPartial = (one: Ran): boolean =>
    (one.withheld.includes('descriptors') && !one.program.needs?.includes('names')) ||
    (one.withheld.length > 0 && said(one, DENIED));
  if (ran.some(isPartial)) return 'read.partial';

  const wasStopped = (one: Ran): boolean => {
    const { needs = [] } = one.program;
    const onlyOpensFiles = needs.includes('logs') || needs.includes('names');
    if (one.exitCode === exitCodeOf('SIGSYS') || said(one, REFUSED)) return true;
    return (
      !onlyOpensFiles && (said(one, /Permission denied/i) || (!needs.includes('network') && said(one, NO_CONNECTION)))
    );
  };
  const isHampered = ({ program, isLandlocked }: Ran): boolean =>
    !isLandlocked && (program.needs?.includes('discardsOutput') ?? false);
  return failed.some(wasStopped) || ran.some(isHampered) ? 'read.confined' : undefined;
}

function isFrom({ argv }: Program, line: string): boolean {
  return argv.some((word) => line.startsWith(`${word}: `));
}

export function noteFor(cause: ReadCause, caps: Caps, inspects: boolean): string {
  const mib = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MiB`;
  const narrow = 'Narrow it, or ask for approval to run it with no cap.';
  switch (cause) {
    case 'read.memory_cap':
      return `This read was ended at its memory cap of ${mib(caps.memoryBytes)}. ${narrow}`;
    case 'read.temporary_cap':
      return `This read was ended at its cap of ${mib(caps.temporaryBytes)} of temporary files. ${narrow}`;
    case 'read.confined':
      return "This read was refused something. Reads are confined: they can't change files, signal processes or open sockets that their rule does not name. If it has to, ask for approval to run it unconfined.";
    case 'read.partial':
      return `This view may be partial: it leaves out what only root can see. For the rest, ask for approval to run it with sudo${inspects ? '' : ', or have the agent installed again with --inspect'}.`;
  }
}
