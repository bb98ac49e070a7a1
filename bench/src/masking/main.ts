// Masks a secret in 5 GB of stored output, and times reads with and without the pass, in alternating stretches.
import { randomUUID } from 'node:crypto';
import { endRun } from '@nythronix/e2e/cleanups';
import { startMesh } from '@nythronix/e2e/mesh';
import { pause } from '@nythronix/kit/client/running';
import { ExecServiceDefinition } from '@nythronix/proto/exec';
import { type Masking, MemoryServiceDefinition } from '@nythronix/proto/memory';

const MEGABYTES = Number(process.argv[2] ?? 5120);
const ROWS_A_SECRET = 500;
const STRETCH_MS = 2000;
const SECRET = 'tulip-Nine-harbour';
const LINE = '2027-01-01T00:00:00Z web-1 nginx: GET /shop/items/1234 200 512 t\n';

function percentile(times: number[], share: number): string {
  return `${times.toSorted((a, b) => a - b)[Math.floor(times.length * share)]?.toFixed(1)} ms`;
}

try {
  // Its own stores, which are deleted at the end.
  const mesh = await startMesh({ without: ['supervisor'], ownStores: true });
  const organization = await mesh.newOrganization();
  const machine = await organization.addMachine();
  const exec = organization.owner.client(ExecServiceDefinition);
  const memory = organization.owner.client(MemoryServiceDefinition);
  const read = (): Promise<unknown> => exec.exec({ requestId: randomUUID(), machine: machine.id, command: 'uptime' });
  await read();

  const [model = {}] = await mesh.sql('SELECT * FROM exec_executions');
  const copied = Object.keys(model).filter((column) => !['id', 'request_key', 'stdout'].includes(column));
  for (let row = 0; row < MEGABYTES; row++) {
    await mesh.sql(
      `INSERT INTO exec_executions (id, stdout, request_key, ??)
       SELECT ?, CONCAT(REPEAT(?, ?), ?), SHA2(?, 256), ?? FROM exec_executions WHERE id = ?`,
      [
        copied,
        `0-${String(row).padStart(8, '0')}`,
        LINE,
        Math.ceil(2 ** 20 / LINE.length),
        row % ROWS_A_SECRET ? '' : SECRET,
        row,
        copied,
        model['id'],
      ],
    );
  }
  console.log(`Stored ${MEGABYTES} MiB of output.`);

  async function timeReads(times: number[]): Promise<void> {
    for (const end = performance.now() + STRETCH_MS; performance.now() < end; await pause(20)) {
      const start = performance.now();
      await read();
      times.push(performance.now() - start);
    }
  }
  /** Raising the revision voids the step under way, which is taken again. */
  const setDue = (when: string): Promise<unknown> =>
    mesh.sql(`UPDATE identity_maskings SET revision = revision + 1, due_time = ${when} WHERE due_time IS NOT NULL`);
  const latest = async (): Promise<Masking> => (await memory.listMaskings({})).maskings[0]!;

  const [during, without]: [number[], number[]] = [[], []];
  let maskingMs = 0;
  await memory.maskSecret({ text: SECRET, background: true });
  while ((await latest()).state === 'MASKING_STATE_RUNNING') {
    const start = performance.now();
    for (let stretch = 0; stretch < 4; stretch++) {
      const times: number[] = [];
      await timeReads(times);
      if ((await latest()).state === 'MASKING_STATE_RUNNING') during.push(...times);
    }
    maskingMs += performance.now() - start;
    await setDue("'9999-01-01'");
    await pause(500);
    await timeReads(without);
    await setDue("'2000-01-01'");
    // The gateway looks for due work every two seconds, so reads wait until the pass has moved.
    const stopped = await latest();
    const isStill = (now: Masking): boolean =>
      now.state === 'MASKING_STATE_RUNNING' && now.searchedCount === stopped.searchedCount;
    while (isStill(await latest())) await pause(100);
  }

  const expected = Math.ceil(MEGABYTES / ROWS_A_SECRET);
  const { placeCount } = await latest();
  console.log(`The pass took about ${Math.round(maskingMs / 1000)} s, and masked ${placeCount} of ${expected} places.`);
  for (const [name, times] of Object.entries({ without, during })) {
    console.log(`${name}: ${times.length} reads, median ${percentile(times, 0.5)}, p95 ${percentile(times, 0.95)}`);
  }
  if (placeCount !== expected) process.exitCode = 1;
} finally {
  await endRun();
}
