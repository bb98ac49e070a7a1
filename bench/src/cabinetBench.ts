import { openCabinet } from '@nythronix/e2e/browser';
import { startMesh } from '@nythronix/e2e/mesh';
import { seedMessages } from '@nythronix/e2e/seedHistory';
import { median } from './timing.ts';

const LENGTHS = [100, 100_000];

/** Both run in the page, and are text because this workspace is compiled without the DOM's types. */
const openChannelMs = (name: string): string => `(async () => {
  const link = [...document.querySelectorAll('nav a')].find((a) => a.textContent.startsWith('${name}'));
  const startedAt = performance.now();
  link.click();
  const isDrawn = () => document.querySelector('h1')?.textContent === '#${name}' &&
    document.querySelector('[role=log] .typed')?.checkVisibility({ visibilityProperty: true });
  do await new Promise(requestAnimationFrame); while (!isDrawn());
  return performance.now() - startedAt;
})()`;

const SCROLL_FRAMES_MS = `(async () => {
  const frames = [];
  for (let last = await new Promise(requestAnimationFrame); frames.length < 600; ) {
    document.querySelector('[role=log]').scrollTop -= 40;
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
})()`;

/** In Chromium: from a click on a channel to its first drawn message, and the frames of scrolling back through the long one. */
export async function cabinetBench({ rounds = 20 } = {}): Promise<Record<string, number>> {
  const mesh = await startMesh({ web: true, without: ['supervisor'] });
  const team = await mesh.newOrganization();
  for (const count of LENGTHS) {
    const channel = await team.addChannel(`of-${count}-messages`);
    await seedMessages(mesh, team, { channel, worker: { id: 'ops', name: 'ops' }, count });
  }
  const page = await openCabinet(mesh, team.owner);
  await page.getByRole('button', { name: 'Hide the guide' }).click();

  const times = LENGTHS.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, count] of LENGTHS.entries()) {
      times[index]!.push(await page.evaluate<number>(openChannelMs(`of-${count}-messages`)));
    }
  }
  const frames = (await page.evaluate<number[]>(SCROLL_FRAMES_MS)).toSorted((a, b) => a - b);
  return {
    ...Object.fromEntries(LENGTHS.map((count, index) => [`cabinet_open_ms_at_${count}`, median(times[index]!)])),
    cabinet_frame_ms: median(frames),
    cabinet_frame_p95_ms: frames[Math.floor(frames.length * 0.95)]!,
  };
}
