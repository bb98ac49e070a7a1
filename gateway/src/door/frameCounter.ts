/** A flag byte and a 32-bit length come before each message. */
export const FRAME_HEADER_BYTES = 5;

/** Follows the frames in a stream of gRPC messages, without keeping or decoding them. */
export class FrameCounter {
  count = 0;
  largestBytes = 0;
  private headerBytesSeen = 0;
  private length = 0;
  private bodyBytesLeft = 0;

  get isBetweenFrames(): boolean {
    return this.headerBytesSeen === 0 && this.bodyBytesLeft === 0;
  }

  add(chunk: Buffer): void {
    for (let offset = 0; offset < chunk.length;) {
      const skipped = Math.min(this.bodyBytesLeft, chunk.length - offset);
      this.bodyBytesLeft -= skipped;
      offset += skipped;
      if (offset < chunk.length) this.addHeaderByte(chunk.readUInt8(offset++));
    }
  }

  private addHeaderByte(byte: number): void {
    this.length = this.headerBytesSeen === 0 ? 0 : this.length * 256 + byte;
    if (++this.headerBytesSeen < FRAME_HEADER_BYTES) return;
    this.headerBytesSeen = 0;
    this.bodyBytesLeft = this.length;
    this.largestBytes = Math.max(this.largestBytes, this.length);
    this.count++;
  }
}
