import { messageOf } from '@nythronix/kit/common/errors';
import type { Logger } from '@nythronix/kit/client/log';
import { type Phrase, phrase, verbatim } from '@nythronix/kit/common/phrase';
import type { MachineFacts } from '@nythronix/proto/exec';
import type { AgentSettings } from '../settings.ts';
import type { Libc } from '../system/libc.ts';
import { KILLED_EXIT_CODE, type Runner, type Sinks } from '../system/runner.ts';
import { noteFor, type ReadCause } from './explain.ts';
import { landlockVersion, SINCE } from './landlock.ts';
import { prove } from './prove.ts';
import { ReadSandbox, type SandboxParts } from './readSandbox.ts';
import { type Mechanisms, Restrictor } from './restrictor.ts';
import { TemporaryFolders } from './temporaryFolders.ts';

export type ConfinementFacts = Pick<
  MachineFacts,
  'confinement' | 'confinementProblem' | 'confinementProblemPhrase' | 'inspects'
>;
export type ConfinementSettings = Pick<
  AgentSettings,
  'NYX_AGENT_DIR' | 'NYX_INSPECT' | 'NYX_NO_LANDLOCK' | 'NYX_READ_MEMORY_MIB' | 'NYX_READ_TEMPORARY_MIB'
>;

/** Runs reads under the strongest confinement that has been shown to work on this machine. */
export class Confiner {
  readonly facts: ConfinementFacts;
  readonly #runner: Runner;
  readonly #parts: SandboxParts;

  private constructor(runner: Runner, parts: SandboxParts, facts: ConfinementFacts) {
    this.#runner = runner;
    this.#parts = parts;
    this.facts = facts;
  }

  /** `libc` is why there is none, where that is so. */
  static async open(
    runner: Runner,
    libc: Libc | string,
    settings: ConfinementSettings,
    log: Logger,
  ): Promise<Confiner> {
    const folders = new TemporaryFolders(runner, settings.NYX_AGENT_DIR, log);
    const caps = {
      memoryBytes: settings.NYX_READ_MEMORY_MIB * 2 ** 20,
      temporaryBytes: settings.NYX_READ_TEMPORARY_MIB * 2 ** 20,
    };
    const isAgentRoot = process.getuid?.() === 0;
    const isRoot = isAgentRoot && !runner.account.switchTo;
    const partsWith = (mechanisms: Mechanisms): SandboxParts => ({
      folders,
      caps,
      restrictor: typeof libc === 'string' ? undefined : new Restrictor(libc, mechanisms, caps),
      grants: {
        isRoot,
        hasLandlock: mechanisms.landlockVersion > 0,
        // Only seccomp keeps a capability to looking.
        inspects: settings.NYX_INSPECT && isAgentRoot && mechanisms.hasSeccomp,
      },
    });
    const confiner = (parts: SandboxParts, confinement: ConfinementFacts['confinement'], problem?: Phrase): Confiner =>
      new Confiner(runner, parts, {
        confinement,
        confinementProblem: problem?.text ?? '',
        confinementProblemPhrase: problem,
        inspects: isRoot || parts.grants.inspects,
      });
    const unconfined = partsWith({ hasSeccomp: false, landlockVersion: 0 });
    if (typeof libc === 'string') return confiner(unconfined, 'CONFINEMENT_NONE', verbatim(libc));

    await folders.sweep();
    let { versions, problem } = landlockVersionsToTry(libc, settings);
    for (const version of [...versions, 0]) {
      const parts = partsWith({ hasSeccomp: true, landlockVersion: version });
      const failure = await prove(runner, parts).catch(messageOf);
      if (!failure)
        return version ? confiner(parts, 'CONFINEMENT_FULL') : confiner(parts, 'CONFINEMENT_SECCOMP', problem);
      problem = phrase('confinement.failed', { means: version ? 'Landlock' : 'seccomp', failure });
    }
    return confiner(unconfined, 'CONFINEMENT_NONE', problem);
  }

  /** Runs one read. If a cap or the confinement shaped its result, that is added to its stderr, and given as a code. */
  async run(
    output: Sinks,
    signal: AbortSignal,
    read: (runner: Runner, signal: AbortSignal) => Promise<number>,
  ): Promise<{ exitCode: number; cause?: ReadCause }> {
    const sandbox = new ReadSandbox(this.#parts);
    const ending = new AbortController();
    for (const one of [signal, sandbox.capped]) one.addEventListener('abort', () => ending.abort());
    if (signal.aborted) ending.abort();
    try {
      const exitCode = await read(this.#runner.within(sandbox), ending.signal);
      const { cause } = sandbox;
      if (cause)
        output.stderr.write(Buffer.from(`nythronix: ${noteFor(cause, this.#parts.caps, this.facts.inspects)}\n`));
      // A later stage, or a later command, may well have succeeded on half of its input.
      const isCapped = cause === 'read.memory_cap' || cause === 'read.temporary_cap';
      return { exitCode: isCapped ? KILLED_EXIT_CODE : exitCode, cause };
    } finally {
      await sandbox.close();
    }
  }
}

/** Some kernels report a version and refuse its flags, so older ones are tried after it. */
function landlockVersionsToTry(libc: Libc, settings: ConfinementSettings): { versions: number[]; problem?: Phrase } {
  if (settings.NYX_NO_LANDLOCK) return { versions: [], problem: phrase('confinement.turned_off') };
  try {
    const reported = landlockVersion(libc);
    return { versions: [SINCE.scopes, SINCE.truncate, SINCE.refer, 1].filter((one) => one <= reported) };
  } catch (error) {
    return { versions: [], problem: phrase('confinement.no_landlock', { cause: messageOf(error) }) };
  }
}
