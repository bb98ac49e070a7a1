import { readFileSync } from 'node:fs';
import { CONTROL_PLANE } from '@nythronix/deploy/mesh/processSpecs';
import type { TestMesh } from '@nythronix/e2e/TestMesh';

/** The proportional set size of the gateway and the five services. */
export function controlPlaneKib(mesh: TestMesh): number {
  const sizes = CONTROL_PLANE.map((name) => {
    const rollup = readFileSync(`/proc/${mesh.process(name).pid}/smaps_rollup`, 'utf8');
    return Number(/^Pss:\s+(\d+)/m.exec(rollup)?.[1]);
  });
  return sizes.reduce((sum, size) => sum + size);
}
