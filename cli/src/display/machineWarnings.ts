import { allPages } from '@nythronix/kit/common/allPages';
import { hasCode } from '@nythronix/kit/common/errors';
import { unreachableTargets } from '@nythronix/kit/common/unreachableTargets';
import type { Approval } from '@nythronix/proto/approval';
import { MachineServiceDefinition } from '@nythronix/proto/exec';
import type { Cli } from '../cli.ts';

/** Which of a card's machines could not run it now. A key that may not list machines is told nothing. */
export async function machineWarnings(cli: Cli, { targets }: Approval): Promise<string[]> {
  if (targets.length === 0) return [];
  const { listMachines } = cli.client(MachineServiceDefinition);
  const pages = await allPages((page) => listMachines({ ...page, includeRevoked: true })).catch((error: unknown) => {
    if (hasCode(error, 'auth.forbidden')) return [];
    throw error;
  });
  const { offline, revoked } = unreachableTargets(
    targets,
    pages.flatMap(({ machines }) => machines),
  );
  return [
    offline.length > 0 && `Offline now: ${offline.join(', ')}. Nothing runs there unless its agent is back in time.`,
    revoked.length > 0 && `Revoked: ${revoked.join(', ')}. Nothing will run there.`,
  ].filter((warning) => warning !== false);
}
