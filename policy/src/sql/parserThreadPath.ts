import { join } from 'node:path';

/** A build replaces this file, to name the thread's own bundle. */
export const PARSER_THREAD_PATH = join(import.meta.dirname, 'parserThread.cjs');
