import { type ConnectOpts, Socket, type SocketConstructorOpts } from 'node:net';

/** How long a pipe may stay open after its command has exited. */
const DRAIN_MS = 200;
/** Shared by all pipes, so that a flood makes no garbage. */
const buffer = Buffer.allocUnsafeSlow(64 * 1024);

export interface Sink {
  /** The bytes are valid only during the call. */
  write(bytes: Uint8Array): void;
}

export interface PipeReader {
  /** Reads what is left, and closes the pipe. */
  finish(): Promise<void>;
}

export function readPipe(fd: number, stream: Sink): PipeReader {
  const callback = (size: number): boolean => {
    stream.write(buffer.subarray(0, size));
    return true;
  };
  const options: SocketConstructorOpts & ConnectOpts = { fd, writable: false, onread: { buffer, callback } };
  const socket = new Socket(options);
  const closed = new Promise((resolve) => socket.on('end', resolve).on('error', resolve).on('close', resolve));

  return {
    async finish() {
      // An immediate runs after the next poll for input, so a busy agent never drops what is already in the pipe.
      const timer = setTimeout(() => setImmediate(() => socket.destroy()), DRAIN_MS);
      await closed;
      clearTimeout(timer);
      socket.destroy();
    },
  };
}
