import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';

// A socket's whole path holds 103 bytes on macOS and 107 on Linux, and it has to be spelled in URLs.
const SHORT_PLAIN_PATH = /^[\w./-]{1,75}$/;

export interface SocketFolder {
  path: string;
  remove(): void;
}

/** An empty private folder for Unix sockets: `preferred` if its path can hold them, or else one under /tmp. */
export function createSocketFolder(preferred?: string): SocketFolder {
  const path = preferred && SHORT_PLAIN_PATH.test(preferred) ? preferred : mkdtempSync('/tmp/nythronix-');
  const remove = (): void => rmSync(path, { recursive: true, force: true });
  if (path === preferred) {
    remove();
    mkdirSync(path, { recursive: true, mode: 0o700 });
  }
  return { path, remove };
}
