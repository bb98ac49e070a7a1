import { closeSync } from 'node:fs';
import { phrase, reasonFields } from '@nythronix/kit/common/phrase';
import { type PlannedStage, resolveStage, type Tuning } from '@nythronix/policy';
import { localSystem, type ProgramAnswer } from '@nythronix/policy/localSystem';
import { objection } from '@nythronix/policy/objection';
import { matchesHiddenText } from '@nythronix/policy/reads/searches';
import { reason } from '@nythronix/policy/reasons';
import { lineMasker } from '@nythronix/policy/redaction/outputMasks';
import { redact } from '@nythronix/policy/redaction/redactor';
import { type ReadStage, refusal, touchesFiles } from '@nythronix/policy/resolveStage';
import { compileTuning } from '@nythronix/policy/tuning';
import type { Program, Runner, Sinks } from '../system/runner.ts';
import { Aliases } from './aliases.ts';
import { EncodingNote } from './encodingNote.ts';
import { FileThreads } from './fileThreads.ts';
import type { Jobs } from './jobs.ts';
import { NotARead } from './notARead.ts';
import type { OpenedFile } from './openFiles.ts';
import { type OpenedStage, toPrograms } from './toPrograms.ts';

/** Of what the agent asks a program for its own use. */
const MAX_ANSWER_BYTES = 16 * 2 ** 20;
/** Well within what a command line holds. */
const MAX_NAMES_BYTES = 1.25 * 2 ** 20;
const GREP_ERROR_EXIT_CODE = 2;

const threads = new FileThreads();

export interface ReadOptions {
  tuning: Partial<Tuning>;
  runner: Runner;
  output: Sinks;
  signal: AbortSignal;
}

/** Checks, opens and runs the pipelines of one read. Once the signal aborts, its methods throw the signal's reason. */
export class Read {
  readonly #options: ReadOptions;
  readonly #note: EncodingNote;

  constructor(options: ReadOptions) {
    this.#options = options;
    this.#note = new EncodingNote(options.output);
  }

  /** @throws NotARead */
  async resolve(stages: PlannedStage[]): Promise<ReadStage[]> {
    const { tuning, runner } = this.#options;
    const { cwd, home } = runner.account;
    const resolved = stages.some((stage) => touchesFiles(stage, tuning))
      ? await this.#inThread('resolve', stages)
      : await Promise.all(
          stages.map((stage) => resolveStage(stage, localSystem({ cwd, home, tuning, run: this.#ask }))),
        );
    return resolved.map((stage) => {
      if (!stage.ok) throw new NotARead(stage);
      return stage;
    });
  }

  /** @throws NotARead */
  async run(stages: ReadStage[]): Promise<number> {
    const { tuning, runner, signal } = this.#options;
    const { stdout, stderr } = this.#note.sinks;
    const openedStages: OpenedStage[] = [];
    let listingFailed = false;
    try {
      for (const [index, planned] of stages.entries()) {
        if (planned.trial) await this.#try(planned);
        const { stage, failed } = planned.search ? await this.#narrowed(planned) : { stage: planned, failed: false };
        listingFailed = failed;
        openedStages.push({ stage, opened: await this.#open(stage, stages[index + 1]) });
      }
      const aliases = new Aliases();
      const programs = toPrograms(openedStages, aliases, compileTuning(tuning).secrets);
      const names = aliases.areUsed ? aliases.restorer() : undefined;
      const errors = names ? { write: (bytes: Uint8Array) => stderr.write(names.push(bytes)) } : stderr;
      const exitCode = await runner.runPipeline(programs, { stdout, stderr: errors }, signal);
      if (names) stderr.write(names.end());
      if (exitCode !== 0 && openedStages.some(searchesOtherEncoding)) this.#note.require();
      return listingFailed && exitCode < GREP_ERROR_EXIT_CODE ? GREP_ERROR_EXIT_CODE : exitCode;
    } finally {
      for (const { opened } of openedStages) closeAll(opened);
    }
  }

  end(): void {
    this.#note.end();
  }

  /** A program that searches what it finds itself can't be given masked text. So it asks where that would matter. */
  async #try({ trial, env, cwd, needs, outputFormat }: ReadStage): Promise<void> {
    const { stdout } = await this.#answerOf({ argv: trial!.argv, env, cwd, needs }, { write: () => undefined });
    this.#options.signal.throwIfAborted();
    if (stdout === undefined) {
      throw new NotARead(refusal(objection(reason('policy.secret.too_much_to_check'), 'secret')));
    }
    const { secrets } = compileTuning(this.#options.tuning);
    const lines = outputFormat ? stdout.replace(/[^\n]+/g, lineMasker(outputFormat, secrets)) : stdout;
    if (!matchesHiddenText(trial!, stdout, redact(lines))) return;
    throw new NotARead(refusal(objection(reason('policy.secret.guess'), 'secret')));
  }

  /** Turns a search of many files into one of those that matter, which can then be checked and masked. */
  async #narrowed(stage: ReadStage): Promise<{ stage: ReadStage; failed: boolean }> {
    const { listing, searching } = stage.search!;
    const { env, cwd, needs, readsLogs } = stage;
    const { stdout, exitCode } = await this.#answerOf(
      { argv: listing, env, cwd, needs, readsLogs },
      this.#note.sinks.stderr,
    );
    this.#options.signal.throwIfAborted();
    if (stdout === undefined || Buffer.byteLength(stdout) > MAX_NAMES_BYTES || stdout.includes('\uFFFD')) {
      throw new NotARead({ ...reasonFields(phrase('agent.too_many_to_mask')), categories: ['secret'] });
    }
    const paths = stdout.split('\0').slice(0, -1);
    const files = paths.map((path, index) => ({ path, prefix: '', position: searching.length + index }));
    // Given no file, grep would read its input.
    const argv = paths.length > 0 ? searching.concat(paths) : ['false'];
    return { stage: { ...stage, argv, files }, failed: exitCode >= GREP_ERROR_EXIT_CODE };
  }

  async #open(stage: ReadStage, next?: ReadStage): Promise<OpenedFile[]> {
    if (stage.files.length === 0) return [];
    // In `cat FILE | sha256sum` and `cat FILE | zcat`, the second stage needs the real bytes.
    const feedsRealBytes = stage.content === 'copies' && (next?.content === 'measures' || next?.content === 'unpacks');
    const opened = await this.#inThread('open', {
      cwd: stage.cwd,
      paths: stage.files.map(({ path }) => path),
      content: feedsRealBytes ? 'unpacks' : stage.content,
      isPacked: stage.unpacker !== undefined,
      mayReadLogs: stage.needs.includes('logs'),
    });
    if (!Array.isArray(opened)) throw new NotARead(opened);
    return opened;
  }

  /** A job on a dead mount may never end, so the read does not wait for it past its own end. */
  #inThread<Kind extends keyof Jobs>(kind: Kind, request: Jobs[Kind]['request']): Promise<Jobs[Kind]['result']> {
    const { tuning, runner, signal } = this.#options;
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const onAbort = (): void => reject(signal.reason);
      signal.addEventListener('abort', onAbort);
      threads
        .run({ kind, request }, { account: runner.account, tuning, inspects: runner.inspects }, this.#ask)
        .then((result) => {
          if (signal.aborted && kind === 'open' && Array.isArray(result)) closeAll(result as OpenedFile[]);
          resolve(result);
        }, reject)
        .finally(() => signal.removeEventListener('abort', onAbort));
    });
  }

  readonly #ask = (argv: string[], env: Record<string, string>): Promise<ProgramAnswer> =>
    this.#answerOf({ argv, env, needs: ['nullDevice'] }, { write: () => undefined });

  async #answerOf(program: Program, stderr: Sinks['stderr']): Promise<ProgramAnswer> {
    const { runner, signal } = this.#options;
    const pieces: Buffer[] = [];
    let size = 0;
    const write = (bytes: Uint8Array): void => {
      if ((size += bytes.length) <= MAX_ANSWER_BYTES) pieces.push(Buffer.from(bytes));
    };
    const exitCode = await runner.runPipeline([program], { stdout: { write }, stderr }, signal);
    return { exitCode, stdout: size <= MAX_ANSWER_BYTES ? Buffer.concat(pieces).toString() : undefined };
  }
}

function closeAll(opened: OpenedFile[]): void {
  for (const file of opened) if ('fd' in file) closeSync(file.fd);
}

function searchesOtherEncoding({ stage: { argv, files }, opened }: OpenedStage): boolean {
  if (!opened.some((file) => file.as === 'copy' && !file.isUtf8) || !argv.some((word) => word.endsWith('grep')))
    return false;
  return argv.some((word, index) => /\P{ASCII}/u.test(word) && !files.some(({ position }) => position === index));
}
