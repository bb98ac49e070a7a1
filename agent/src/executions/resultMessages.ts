import type { ConnectRequest, Result } from '@nythronix/proto/exec';
import { CHUNK_BYTES } from '../system/output.ts';

/** A result as messages that are each small enough to cross a slow link before it counts as silent. */
export function resultMessages(result: Result): ConnectRequest[] {
  const { executionId, outcome } = result;
  if (!outcome || outcome.stdout.length + outcome.stderr.length <= CHUNK_BYTES) return [{ result }];

  const piecesOf = (stream: Uint8Array, isStderr: boolean): ConnectRequest[] =>
    Array.from({ length: Math.ceil(stream.length / CHUNK_BYTES) }, (_, index) => {
      const offset = index * CHUNK_BYTES;
      return { resultOutput: { executionId, isStderr, offset, data: stream.subarray(offset, offset + CHUNK_BYTES) } };
    });
  const rest = { ...outcome, stdout: new Uint8Array(), stderr: new Uint8Array() };
  return [
    ...piecesOf(outcome.stdout, false),
    ...piecesOf(outcome.stderr, true),
    { result: { executionId, outcome: rest } },
  ];
}
