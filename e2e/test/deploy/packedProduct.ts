import { join } from 'node:path';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { buildOnce } from '@nythronix/e2e/mesh';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';

let packed: Promise<string> | undefined;

/** The archive that `npm pack` makes of this checkout, once in a run. */
export function packedProduct() {
  return (packed ??= pack());
}

async function pack() {
  await buildOnce({ web: true });
  const folder = temporaryFolder();
  const output = await runToEnd('npm', ['pack', '--silent', '--pack-destination', folder], { cwd: CHECKOUT });
  return join(folder, output.trim());
}
