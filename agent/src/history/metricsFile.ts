// A ring with a slot for each minute of 48 hours. A slot names its minute, so a stale or empty one is told by that alone.
import { constants } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { METRICS, type Sample, sampleOf } from '@nythronix/kit/common/surveyLines';

export const MINUTE_MS = 60_000;
export const SLOTS = 48 * 60;
const FIELD_BYTES = 4;
const SLOT_BYTES = FIELD_BYTES * (1 + METRICS.length);

export async function storeSample(path: string, sample: Sample): Promise<void> {
  const minute = Math.floor(sample.time.getTime() / MINUTE_MS);
  const slot = Buffer.alloc(SLOT_BYTES);
  slot.writeUInt32LE(minute);
  METRICS.forEach((metric, index) => slot.writeFloatLE(sample[metric], FIELD_BYTES * (1 + index)));
  const file = await open(path, constants.O_RDWR | constants.O_CREAT, 0o600);
  try {
    // Written out whole, so that recording goes on when the disk is full.
    if ((await file.stat()).size < SLOTS * SLOT_BYTES) await file.writeFile(Buffer.alloc(SLOTS * SLOT_BYTES));
    await file.write(slot, 0, SLOT_BYTES, (minute % SLOTS) * SLOT_BYTES);
  } finally {
    await file.close();
  }
}

/** The 48 hours before `now`, oldest first. */
export async function loadSamples(path: string, now: Date): Promise<Sample[]> {
  const ring = await readFile(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
    return Buffer.alloc(0);
  });
  const thisMinute = Math.floor(now.getTime() / MINUTE_MS);
  const samples: Sample[] = [];
  for (let minute = thisMinute - SLOTS; minute < thisMinute; minute++) {
    const at = (minute % SLOTS) * SLOT_BYTES;
    if (at + SLOT_BYTES > ring.length || ring.readUInt32LE(at) !== minute) continue;
    const values = METRICS.map((_, index) => ring.readFloatLE(at + FIELD_BYTES * (1 + index)));
    samples.push(sampleOf(new Date(minute * MINUTE_MS), values));
  }
  return samples;
}
