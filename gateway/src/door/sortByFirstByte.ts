import type { Socket } from 'node:net';

const TLS_HANDSHAKE_BYTE = 0x16;
export const HANDSHAKE_TIMEOUT_MS = 30_000;

/** Lets one port serve with and without TLS. The socket is handed on paused, with nothing taken from it. */
export function sortByFirstByte(socket: Socket, handOn: (isTls: boolean) => void): void {
  const timer = setTimeout(() => socket.destroy(), HANDSHAKE_TIMEOUT_MS);
  socket.on('error', () => socket.destroy());
  socket.once('close', () => clearTimeout(timer));
  socket.once('data', (first: Buffer) => {
    clearTimeout(timer);
    socket.pause().unshift(first);
    handOn(first[0] === TLS_HANDSHAKE_BYTE);
  });
}
