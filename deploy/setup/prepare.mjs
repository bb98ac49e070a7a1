// npm runs `prepare` when it packs this folder, which is also how it installs from a git URL. It runs it as well after
// any install or `npx` inside a checkout, where nobody wants to wait for a build.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join, relative } from 'node:path';

const { npm_command: command, INIT_CWD: userFolder = '.', npm_config_cache: cache = '' } = process.env;
const isInside = (parent, path) =>
  existsSync(parent) && !relative(realpathSync(parent), realpathSync(path)).startsWith('..');

/**
 * For `npm install --global <git URL>`, npm first links its temporary clone into the global folder, then unpacks the
 * package through that link, and then deletes the clone. A real folder in the link's place keeps the package.
 */
function undoLinkToClone() {
  const installed = join(process.env.npm_config_global_prefix ?? '', 'lib/node_modules/nythronix');
  if (!isInside(cache, '.') || !existsSync(installed) || realpathSync(installed) !== realpathSync('.')) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

if (command === 'pack' || command === 'publish' || (command === 'install' && !isInside('.', userFolder))) {
  undoLinkToClone();
  await import('./setUp.mjs');
}
