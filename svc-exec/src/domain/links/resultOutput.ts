import { invalid } from '@nythronix/kit/common/errors';
import type { OutputChunk, Result } from '@nythronix/proto/exec';
import { MAX_STREAM_BYTES } from '../../store/outputs.ts';

const MAX_PIECE_BYTES = 64 * 1024;
const MAX_PIECES = (2 * MAX_STREAM_BYTES) / MAX_PIECE_BYTES;

/** The output that one link has sent ahead of its next result. */
export class ResultOutput {
  private readonly pieces: Pick<OutputChunk, 'isStderr' | 'data'>[] = [];

  add({ isStderr, data }: OutputChunk): void {
    if (data.length > MAX_PIECE_BYTES || this.pieces.length === MAX_PIECES) {
      throw invalid('request.too_large/result', { pieces: MAX_PIECES, bytes: MAX_PIECE_BYTES });
    }
    // A copy, since a view would keep its whole message in memory.
    this.pieces.push({ isStderr, data: Buffer.from(data) });
  }

  /** Gives the result its output, and starts afresh. */
  complete(result: Result): Result {
    if (this.pieces.length === 0) return result;
    const pieces = this.pieces.splice(0);
    const streamOf = (isStderr: boolean): Buffer =>
      Buffer.concat(pieces.filter((piece) => piece.isStderr === isStderr).map(({ data }) => data));
    return {
      ...result,
      outcome: result.outcome && { ...result.outcome, stdout: streamOf(false), stderr: streamOf(true) },
    };
  }
}
