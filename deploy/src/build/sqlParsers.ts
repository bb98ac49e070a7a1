// The policy parses SQL in a thread, which needs a bundle of its own and PostgreSQL's parser beside it.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { CHECKOUT } from './checkout.ts';
import { LEAN_BUNDLE, publish } from './leanBundle.ts';

const THREAD = 'nythronix-sql.cjs';
const WASM = 'libpg-query.wasm';

/** `folder` is code that gives, at run time, the folder that `bundleSqlParsers` wrote to. */
export function sqlParsersIn(folder: string): Plugin {
  const contents = `export const PARSER_THREAD_PATH = ${folder} + '/${THREAD}';`;
  return {
    name: 'name the bundle of the SQL parsers',
    setup: (plugin) => plugin.onLoad({ filter: /parserThreadPath\.ts$/ }, () => ({ contents })),
  };
}

export async function bundleSqlParsers(folder: string): Promise<void> {
  const entryPoints = ['policy/src/sql/parserThread.cjs'];
  const { outputFiles } = await build({ ...LEAN_BUNDLE, absWorkingDir: CHECKOUT, entryPoints, format: 'cjs' });
  await publish(join(folder, THREAD), outputFiles[0]!.text);
  await publish(join(folder, WASM), await readFile(join(CHECKOUT, 'node_modules/libpg-query/wasm', WASM)));
}
