import { readFileSync } from 'node:fs';

/** This machine's mounts, learned without touching any of them. Empty outside Linux. */
export function mounts(): { path: string; type: string }[] {
  if (process.platform !== 'linux') return [];
  const lines = readFileSync('/proc/self/mounts', 'utf8').trim().split('\n');
  return lines.map((line) => {
    const [, path = '', type = ''] = line.split(' ');
    return { path: path.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8))), type };
  });
}
