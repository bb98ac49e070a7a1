import type { OutputChunk } from '@nythronix/proto/exec';
import { MAX_STREAM_BYTES } from '../../store/outputs.ts';

const MAX_CHUNK_BYTES = 64 * 1024;
const MAX_INTERLEAVED_CHUNKS = 256;

/** Live output for a reader that may be slow. It is always a prefix of the final output, so the cap bounds it. */
export class OutputQueue {
  private readonly seenBytes = { stdout: 0, stderr: 0 };
  private readonly chunks: OutputChunk[] = [];

  get isEmpty(): boolean {
    return this.chunks.length === 0;
  }

  /** The part that continues its stream. An agent repeats itself on a new link, and a gap ends the live view. */
  unseenPartOf(chunk: OutputChunk): OutputChunk | undefined {
    const stream = chunk.isStderr ? 'stderr' : 'stdout';
    const offset = this.seenBytes[stream];
    if (chunk.offset > offset) return undefined;
    const data = chunk.data.subarray(offset - chunk.offset, MAX_STREAM_BYTES - chunk.offset);
    this.seenBytes[stream] += data.length;
    return data.length > 0 ? { ...chunk, offset, data } : undefined;
  }

  /** Small chunks are joined. Once many are waiting, the order between the two streams is given up. */
  add(chunk: OutputChunk): void {
    const index = this.chunks.findLastIndex(({ isStderr }) => isStderr === chunk.isStderr);
    const earlier = this.chunks[index];
    const mayJoin = index === this.chunks.length - 1 || this.chunks.length >= MAX_INTERLEAVED_CHUNKS;
    if (earlier && mayJoin && earlier.data.length + chunk.data.length <= MAX_CHUNK_BYTES) {
      this.chunks[index] = { ...earlier, data: Buffer.concat([earlier.data, chunk.data]) };
    } else {
      this.chunks.push(chunk);
    }
  }

  take(): OutputChunk | undefined {
    return this.chunks.shift();
  }

  /** Returns what was waiting. */
  clear(): OutputChunk[] {
    return this.chunks.splice(0);
  }
}
