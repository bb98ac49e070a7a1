import { objection, quoted, type Objection } from '../objection.ts';
import type { ReadSystem } from '../readSystem.ts';
import type { Call } from '../reads/rule.ts';
import { reason } from '../reasons.ts';
import type { SecretPaths } from './secretPaths.ts';

/** Whether the command can print what files held, as a patch. */
export function showsPatches({ subcommands: [name = ''] }: Call): boolean {
  return /^(log|show|whatchanged|diff|diff-tree|stash)$/.test(name);
}

/** Git reaches a file's content without its path in two ways: by the object's id, and by searching a commit. */
export async function gitObjection(
  call: Call,
  directory: string,
  secrets: SecretPaths,
  system: ReadSystem,
): Promise<Objection | undefined> {
  const [name = ''] = call.subcommands;
  const pathsAt = call.argv.indexOf('--');
  const paths = pathsAt < 0 ? [] : call.argv.slice(pathsAt + 1);
  const operands = call.operands.slice(name === 'grep' && !call.has('-e') ? 1 : 0, call.operands.length - paths.length);

  if (name === 'grep') {
    const listings = operands.map((commit) => ['ls-tree', '-r', '-z', '--name-only', commit, '--', ...paths]);
    if (call.has('--cached')) listings.push(['ls-files', '-z', '--', ...paths]);
    for (const listing of listings) {
      const files = await system.git(directory, listing);
      if (files === undefined) return objection(reason('policy.git.large'), 'secret');
      const secret = files.split('\0').find((path) => path && secrets.isReachedBy({ path: `${directory}/${path}` }));
      if (secret) return objection(reason('policy.git.history', { secret: quoted(secret) }), 'secret');
    }
  } else if (/^(show|diff|cat-file)$/.test(name) && !(name === 'cat-file' && call.has('-t', '-s', '-e'))) {
    const objects = operands
      .flatMap((operand) => (operand.includes(':') ? [] : operand.split(/\.{2,3}/)))
      .filter(Boolean);
    for (const object of objects) {
      const type = await system.git(directory, ['cat-file', '-t', `${object}^{}`]);
      if (type === undefined || type.trim() === 'blob') {
        return objection(reason('policy.git.blob', { object: quoted(object) }), 'secret');
      }
    }
  }
  return undefined;
}
