import { Socket } from 'node:net';

export interface Filter {
  push(bytes: Uint8Array): Uint8Array;
  end(): Uint8Array;
}

/** Copies one pipe into another through a filter, no faster than the second is read. It closes both descriptors. */
export function filterPipe(fromFd: number, filter: Filter, toFd: number, onFailure: (error: unknown) => void): void {
  const source = new Socket({ fd: fromFd, writable: false });
  const target = new Socket({ fd: toFd, readable: false });
  const close = (): void => {
    source.destroy();
    target.destroy();
  };
  const pass = (filtered: () => Uint8Array, onWritten?: () => void): void => {
    try {
      if (!target.write(filtered(), onWritten)) source.pause();
    } catch (error) {
      onFailure(error);
      close();
    }
  };
  source.on('data', (bytes: Buffer) => pass(() => filter.push(bytes)));
  source.on('end', () => pass(() => filter.end(), close));
  target.on('drain', () => source.resume());
  // The reader has gone, as `head` does. Closing the source passes the SIGPIPE on.
  for (const socket of [source, target]) socket.on('error', close);
}
