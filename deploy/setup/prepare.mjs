// npm runs `prepare` when it packs this folder, which is also how it installs from a git URL. It runs it as well after
// any install or `npx` inside a checkout, where nobody wants to wait for a build.
import { realpathSync } from 'node:fs';
import { relative } from 'node:path';

const { npm_command: command, INIT_CWD: userFolder = '.' } = process.env;
const isCalledFromOutside = relative('.', realpathSync(userFolder)).startsWith('..');

if (command === 'pack' || command === 'publish' || (command === 'install' && isCalledFromOutside)) {
  await import('./setUp.mjs');
}
