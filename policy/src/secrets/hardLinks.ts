import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { mounts } from '../mounts.ts';
import { objection, quoted, type Objection } from '../objection.ts';
import { reason } from '../reasons.ts';
import type { SecretPaths } from './secretPaths.ts';

const MAX_ENTRIES = 20_000;
const LEVELS_UP = 3;
/** Packages link their own files, and only root writes here. */
const PACKAGED = /^\/(usr|lib|lib64|s?bin|boot|ostree|nix\/store)\//;

/** A file does not know its other names, so they are looked for nearby. It is secret unless all are found, and plain. */
export class HardLinks {
  readonly #secrets: SecretPaths;
  readonly #namesByInode = new Map<string, string[]>();
  #visited?: Set<string>;
  #entriesLeft = MAX_ENTRIES;

  constructor(secrets: SecretPaths) {
    this.#secrets = secrets;
  }

  objectionTo(realPath: string, stats: Stats): Objection | undefined {
    if (!stats.isFile() || stats.nlink < 2 || PACKAGED.test(realPath)) return undefined;
    const names = (): string[] => this.#namesByInode.get(`${stats.dev}:${stats.ino}`) ?? [];
    let folder = dirname(realPath);
    for (let level = 0; level < LEVELS_UP && folder !== '/' && names().length < stats.nlink; level++) {
      this.#index(folder, () => names().length >= stats.nlink);
      folder = dirname(folder);
    }
    const secret = names().find((path) => this.#secrets.isReachedBy({ path }));
    if (secret)
      return objection(reason('policy.secret.hard_link', { path: quoted(realPath), secret: quoted(secret) }), 'secret');
    if (names().length >= stats.nlink) return undefined;
    return objection(reason('policy.secret.hard_link_elsewhere', { path: quoted(realPath) }), 'secret');
  }

  #index(root: string, isDone: () => boolean): void {
    const visited = (this.#visited ??= new Set());
    // A link never crosses a mount, and looking into one may hang.
    const mountPoints = new Set(mounts().map(({ path }) => path));
    const folders = [root];
    for (const folder of folders) {
      if (this.#entriesLeft <= 0 || isDone()) return;
      const isNew = !visited.has(folder);
      visited.add(folder);
      try {
        for (const entry of readdirSync(folder, { withFileTypes: true })) {
          const path = `${folder}/${entry.name}`;
          if (isNew) this.#entriesLeft--;
          if (mountPoints.has(path)) continue;
          if (entry.isDirectory()) folders.push(path);
          const stats = isNew && entry.isFile() ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
          if (!stats || stats.nlink < 2) continue;
          const inode = `${stats.dev}:${stats.ino}`;
          this.#namesByInode.set(inode, [...(this.#namesByInode.get(inode) ?? []), path]);
        }
      } catch {
        // A name in a closed folder stays unfound, and the read asks.
      }
    }
  }
}
