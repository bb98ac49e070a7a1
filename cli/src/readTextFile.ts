import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { invalid, messageOf } from '@nythronix/kit/common/errors';
import { readStdin } from './arguments.ts';

/** A file, or standard input for `-`. It stops just past the limit, which the caller then refuses. */
export async function readTextFile(path: string, maxBytes: number): Promise<string> {
  if (path === '-') return readStdin();
  try {
    return await text(createReadStream(path, { end: maxBytes + 3 }));
  } catch (error) {
    throw invalid('cli.usage', `Cannot read ${path}: ${messageOf(error)}`);
  }
}
