import { readFileSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { loadavg } from 'node:os';
import type { Sample } from '@nythronix/kit/common/surveyLines';

/** Their traffic never leaves the machine, or is counted again on the interface below them. */
const INNER_INTERFACE = /^(lo$|veth|docker|br|virbr|vmbr|cni|cali|cilium|lxc|flannel|vxlan|bond|team|tun|tap|wg)|\./;
/** Only local disks, because a question to a network mount may never be answered. */
const WRITABLE_DISK = /^\S+ (\S+) (?:ext[234]|xfs|btrfs|zfs|f2fs|vfat) rw\b/gm;

/** What only ever rises. A sample is the difference between two of these. */
export interface Counters {
  timeMs: number;
  busyTicks: number;
  allTicks: number;
  receivedBytes: number;
  sentBytes: number;
}

export function readCounters(): Counters {
  // From user to steal. The guest times after them are counted in user already.
  const ticks = procText('stat').split(/\s+/, 9).slice(1).map(Number);
  const [, , , idle = 0, waitingForDisk = 0] = ticks;
  const interfaces = [...procText('net/dev').matchAll(/^\s*(\S+):\s*(\d+)(?:\s+\d+){7}\s+(\d+)/gm)].filter(
    ([, name = '']) => !INNER_INTERFACE.test(name),
  );
  return {
    timeMs: performance.now(),
    busyTicks: sum(ticks) - idle - waitingForDisk,
    allTicks: sum(ticks),
    receivedBytes: sum(interfaces.map((row) => Number(row[2]))),
    sentBytes: sum(interfaces.map((row) => Number(row[3]))),
  };
}

export async function measure(time: Date, before: Counters, after: Counters): Promise<Sample> {
  // A counter falls when an interface goes away.
  const rise = (name: keyof Counters): number => Math.max(0, after[name] - before[name]);
  const memory = procText('meminfo');
  const kib = (name: string): number => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(memory)?.[1]);
  const mounts = [...procText('self/mounts').matchAll(WRITABLE_DISK)].map(([, path = '']) =>
    path.replace(/\\([0-7]{3})/g, (_, code: string) => String.fromCharCode(parseInt(code, 8))),
  );
  // One that the agent may not enter, or that has just gone, is left out.
  const disks = await Promise.all(['/', ...mounts].map((path) => usedPercent(path).catch(() => 0)));
  return {
    time,
    cpuPercent: 100 * ratio(rise('busyTicks'), rise('allTicks')),
    memoryPercent: 100 * ratio(kib('MemTotal') - kib('MemAvailable'), kib('MemTotal')),
    rootDiskPercent: disks[0]!,
    fullestDiskPercent: Math.max(...disks),
    load: loadavg()[0]!,
    receivedBytesPerSec: 1000 * ratio(rise('receivedBytes'), rise('timeMs')),
    sentBytesPerSec: 1000 * ratio(rise('sentBytes'), rise('timeMs')),
  };
}

/** As df gives it: the blocks reserved for root do not count as free. */
async function usedPercent(path: string): Promise<number> {
  const { blocks, bfree, bavail } = await statfs(path);
  return 100 * ratio(blocks - bfree, blocks - bfree + bavail);
}

function procText(name: string): string {
  return readFileSync(`/proc/${name}`, 'utf8');
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function ratio(part: number, whole: number): number {
  return whole > 0 ? part / whole : 0;
}
