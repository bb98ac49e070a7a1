import { lstatSync, readdirSync, readFileSync, readlinkSync, type Stats, statSync } from 'node:fs';

/** A folder with more entries than this counts as full. */
const MAX_ENTRIES = 5000;
const BLOCK_BYTES = 512;

/** These processes, and all that descend from them. */
export function withDescendants(pids: Iterable<number>): number[] {
  const all = new Set(pids);
  for (const pid of all) {
    for (const thread of unlessGone(() => readdirSync(`/proc/${pid}/task`)) ?? []) {
      const children = unlessGone(() => readFileSync(`/proc/${pid}/task/${thread}/children`, 'latin1'));
      for (const child of children?.match(/\d+/g) ?? []) all.add(Number(child));
    }
  }
  return [...all];
}

/** What they hold that the kernel can't drop, so not the files that they have mapped. */
export function memoryBytesOf(pids: number[]): number {
  const statuses = pids.map((pid) => unlessGone(() => readFileSync(`/proc/${pid}/status`, 'latin1')) ?? '').join('');
  return [...statuses.matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm)].reduce(
    (sum, [, kib]) => sum + 1024 * Number(kib),
    0,
  );
}

/** The size of the folder's files, with those that the processes have deleted and still hold open. */
export function temporaryBytesOf(folder: string, pids: number[]): number {
  const sizes = new Map<number, number>();
  const count = (stats?: Stats): unknown => stats && sizes.set(stats.ino, stats.blocks * BLOCK_BYTES);
  const names = unlessGone(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? [];
  if (names.length > MAX_ENTRIES) return Infinity;
  for (const name of names) count(unlessGone(() => lstatSync(`${folder}/${name}`)));
  for (const pid of pids) {
    for (const fd of unlessGone(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      const link = `/proc/${pid}/fd/${fd}`;
      if (unlessGone(() => readlinkSync(link))?.startsWith(`${folder}/`)) count(unlessGone(() => statSync(link)));
    }
  }
  return [...sizes.values()].reduce((sum, size) => sum + size, 0);
}

function unlessGone<Value>(look: () => Value): Value | undefined {
  try {
    return look();
  } catch {
    return undefined; // Processes end and files go while they are being counted.
  }
}
