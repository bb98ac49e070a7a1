import { closeSync } from 'node:fs';
import type { Runner } from '../system/runner.ts';
import { ReadSandbox, type SandboxParts } from './readSandbox.ts';

const TIME_LIMIT_MS = 20_000;
/** Each try prints its name if it works. With no folder to be had, the one on /proc still shows whether writes do. */
const TRIES = `echo ran
  echo sh >/proc/self/comm && echo write
  kill -URG "$2" && echo signal
  [ -n "$1" ] || exit 0
  true >"$1/made" && echo create
  chmod 700 "$1" && echo chmod
  rmdir "$1" && echo remove
  [ -z "$TMPDIR" ] || true >"$TMPDIR/own" || echo 'not use its own folder'`;

/** Has a confined shell try changes that the account could make. It gives what went wrong, or nothing if all failed. */
export async function prove(runner: Runner, parts: SandboxParts): Promise<string | undefined> {
  const folder = parts.folders.make();
  const sandbox = new ReadSandbox(parts);
  const { readFd, writeFd } = runner.pipe();
  try {
    const bystander = runner.launch({ argv: ['cat'] }, [readFd, undefined, undefined]);
    let [stdout, stderr] = ['', ''];
    await runner.within(sandbox).runPipeline(
      [{ argv: ['sh', '-c', TRIES, 'sh', folder ?? '', String(bystander.pid)] }],
      {
        stdout: { write: (bytes) => (stdout += Buffer.from(bytes).toString()) },
        stderr: { write: (bytes) => (stderr += Buffer.from(bytes).toString()) },
      },
      AbortSignal.timeout(TIME_LIMIT_MS),
    );
    const [first, ...worked] = stdout.trim().split('\n');
    if (first !== 'ran') return `a confined program does not run (${stderr.trim()})`;
    return worked.length > 0 ? `a confined program could ${worked.join(', ')}` : undefined;
  } finally {
    closeSync(readFd);
    closeSync(writeFd);
    await sandbox.close();
    if (folder) await parts.folders.remove(folder);
  }
}
