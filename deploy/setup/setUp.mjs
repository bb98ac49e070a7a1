// Makes a fresh checkout runnable. It is plain JavaScript because it runs before any package is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withLock } from './lock.mjs';

const root = fileURLToPath(new URL('../..', import.meta.url));
const TO_STDERR = ['ignore', 2, 2];

function requireSupportedNode() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > 20 || (major === 20 && minor >= 19)) return;
  console.error(`Nythronix needs Node 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}

function requiredPackages(lockfile) {
  return Object.entries(JSON.parse(readFileSync(lockfile, 'utf8')).packages)
    .filter(([path, entry]) => path.includes('node_modules/') && !entry.optional && !entry.devOptional)
    .map(([path, entry]) => `${path.split('node_modules/').at(-1)}@${entry.version}`);
}

function packagesAreInstalled() {
  // npm writes this record last, so an interrupted install has none.
  const record = join(root, 'node_modules/.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = new Set(requiredPackages(record));
  return requiredPackages(join(root, 'package-lock.json')).every((name) => installed.has(name));
}

function run(command, args) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: TO_STDERR });
  if (error) console.error(`Could not run ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

requireSupportedNode();
// Under `npm install --global <git URL>` these would send our own npm commands to the global folder.
for (const name of ['global', 'location', 'prefix']) delete process.env[`npm_config_${name}`];
await withLock(join(root, 'dist/.lock'), async () => {
  if (packagesAreInstalled()) return;
  console.error('Installing packages, which takes about a minute…');
  run('npm', ['ci', '--include=dev', '--loglevel=error']);
});
run(process.execPath, ['--import', 'tsx', 'deploy/src/build/main.ts', ...process.argv.slice(2)]);
