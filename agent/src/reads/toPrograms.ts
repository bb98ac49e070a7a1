import { lineMasker } from '@nythronix/policy/redaction/outputMasks';
import { Redactor } from '@nythronix/policy/redaction/redactor';
import type { ReadStage } from '@nythronix/policy/resolveStage';
import type { SecretPaths } from '@nythronix/policy/secrets/secretPaths';
import type { Filter } from '../system/filterPipe.ts';
import type { Program } from '../system/runner.ts';
import type { Aliases } from './aliases.ts';
import { chained, maskingLines } from './filters.ts';
import type { OpenedFile } from './openFiles.ts';
import { maskingSieved } from './sieved.ts';

const FIRST_INPUT_FD = 3;

export interface OpenedStage {
  stage: ReadStage;
  /** One for each of the stage's files. */
  opened: OpenedFile[];
}

/** Joins a pipeline's stages so that no text reaches a program that could reshape it before it has been masked. */
export function toPrograms(stages: OpenedStage[], aliases: Aliases, secrets: SecretPaths): Program[] {
  let isInputMasked = true;
  let isFollowing = false;
  return stages.flatMap(({ stage, opened }, index) => {
    const { content, outputFormat, mergeStderr } = stage;
    const program = withFiles(stage, opened, aliases);
    const filters: Filter[] = [];
    const isRenamed = opened.some(({ as }) => as !== 'name');
    if (isRenamed && (content !== 'copies' || mergeStderr)) filters.push(aliases.restorer());
    if (outputFormat) filters.push(maskingLines(lineMasker(outputFormat, secrets)));

    const next = stages[index + 1]?.stage.content;
    const findsText = content === 'other' || content === 'unpacks' || stage.unpacker !== undefined;
    const isMasked = isInputMasked && !findsText && !stage.readsFolders && opened.every(isMaskedFile);
    // The lines of a large file pass from one whole-line tool to the next at full speed.
    const canWait =
      next === 'measures' || next === 'unpacks' || (content !== 'other' && (next === 'lines' || next === 'copies'));
    const masksHere = !isMasked && content !== 'measures' && next !== undefined && !canWait;
    isFollowing ||= content === 'follows';
    // A sieve holds lines back until it has many, so it suits only a file's text that comes to an end.
    const sieve = masksHere && !isFollowing && content !== 'other' ? stages[index + 1]!.stage.sieve : undefined;
    if (masksHere && !sieve) filters.push(new Redactor({ keepsLongLines: true }));
    isInputMasked = isMasked || masksHere || content === 'measures';
    const sifting = sieve ? [{ argv: sieve.argv, filter: maskingSieved(sieve) }] : [];
    return [{ ...program, filter: chained(filters) }, ...sifting];
  });
}

function isMaskedFile(file: OpenedFile): boolean {
  return !('isMasked' in file) || file.isMasked;
}

/** Gives a stage the masked text of a large or packed file. */
function feederOf({ needs, unpacker, sieve }: ReadStage, file: { fd: number; isLog: boolean }, alias: string): Program {
  const reader: Program = {
    argv: [...(unpacker ?? sieve?.argv ?? ['cat']), alias],
    inputs: [file.fd],
    needs: needs.filter((need) => need === 'logs' || need === 'procFiles'),
    readsLogs: file.isLog,
  };
  if (!sieve) return { ...reader, filter: new Redactor({ keepsLongLines: true }) };
  const sifter = unpacker ? { argv: [...sieve.argv, alias], inputs: [reader] } : reader;
  return { ...sifter, filter: maskingSieved(sieve) };
}

function withFiles(stage: ReadStage, opened: OpenedFile[], aliases: Aliases): Program {
  const { env, cwd, mergeStderr, needs, files } = stage;
  const argv = [...stage.argv];
  // zgrep and its kin are shell scripts, which use the descriptors up to 9 themselves.
  const inputs: NonNullable<Program['inputs']> = stage.unpacker
    ? Array.from({ length: 7 }, () => new Uint8Array())
    : [];
  for (const [index, { position, prefix, path }] of files.entries()) {
    const file = opened[index]!;
    if (file.as === 'name') continue;
    if (file.as === 'error') {
      argv[position] = prefix + aliases.ofFailure(path, file.message);
      continue;
    }
    argv[position] = prefix + aliases.of(FIRST_INPUT_FD + inputs.length, path);
    if (file.as === 'copy') inputs.push(file.bytes);
    else if (file.as === 'descriptor') inputs.push(file.fd);
    else inputs.push(feederOf(stage, file, aliases.of(FIRST_INPUT_FD, path)));
  }
  const realFiles = opened.filter((file) => file.as === 'name' || file.as === 'descriptor');
  const readsLogs =
    files.length === 0
      ? stage.readsLogs
      : realFiles.length > 0 && realFiles.every((file) => 'isLog' in file && file.isLog);
  return { argv, env, cwd, mergeStderr, needs, inputs, readsLogs, hasNoInput: stage.hasNoInput };
}
