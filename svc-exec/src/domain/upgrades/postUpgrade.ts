import { type NyxError, phraseOf, refused } from '@nythronix/kit/common/errors';
import { compareVersions, UPGRADE_ALLOWED_CAPABILITY, UPGRADE_CAPABILITY } from '@nythronix/kit/common/upgrades';
import type { Session } from '@nythronix/kit/service/store/session';
import { AgentUpgrade, type Approval, DiffGroup } from '@nythronix/proto/approval';
import type { PostUpgradeRequest } from '@nythronix/proto/exec';
import type { StoredMachine } from '../../store/machines.ts';
import type { CardRequests } from '../dispatch/cardRequests.ts';
import { tooOldRefusal } from '../machines/readiness.ts';
import { selectMachines } from '../machines/selectMachines.ts';
import type { RequestContext } from '../requests/requestContext.ts';

/** Machines that cannot take the upgrade are left off its card, which says why. */
export async function postUpgrade(
  { session, cardRequests }: { session: Session; cardRequests: CardRequests },
  context: RequestContext,
  { requestId, selector, reason, rollout, upgrade = AgentUpgrade.create() }: PostUpgradeRequest,
): Promise<Approval> {
  const { version } = upgrade;
  const targets: StoredMachine[] = [];
  const leftOff = new Map<string, DiffGroup>();
  for (const machine of await selectMachines(session, context, selector)) {
    const refusal = upgradeRefusal(machine, version);
    if (!refusal) {
      targets.push(machine);
      continue;
    }
    const group = leftOff.get(refusal.message) ?? DiffGroup.create({ problem: phraseOf(refusal) });
    group.machineNames.push(machine.name);
    leftOff.set(refusal.message, group);
  }
  const diffGroups = [...leftOff.values()];
  if (targets.length === 0) {
    const { machineNames, problem } = diffGroups[0]!;
    throw refused('upgrade.no_machines', { version, machine: machineNames[0]!, why: problem! });
  }
  const card = { upgrade, command: accountOf(upgrade), selector: selector.trim(), reason, rollout, diffGroups };
  return cardRequests.postForFleet(session, context, requestId, card, targets);
}

function upgradeRefusal(machine: StoredMachine, version: string): NyxError | undefined {
  const { readsOnly, capabilities, agentVersion: current } = machine.facts;
  const order = compareVersions(version, current);
  if (order === 0) return refused('upgrade.up_to_date', { version });
  if (order < 0) return refused('upgrade.older', { version, current });
  if (readsOnly) return refused('upgrade.reads_only');
  if (capabilities.includes(UPGRADE_ALLOWED_CAPABILITY)) return undefined;
  return tooOldRefusal(machine, UPGRADE_CAPABILITY) ?? refused('upgrade.not_allowed');
}

/** What the card, the trace and the audit log show in the place of a command. It never runs. */
function accountOf({ version, builds }: AgentUpgrade): string {
  const checksums = builds.map(({ name, sha256 }) => `# ${name}, SHA-256 ${sha256}`);
  return [`# Upgrade the agent to ${version}`, ...checksums].join('\n');
}
