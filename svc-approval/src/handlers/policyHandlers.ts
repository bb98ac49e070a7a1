import type { Caller } from '@nythronix/kit/service/serve';
import { exactReadsOf } from '@nythronix/policy';
import { type PolicyServiceImplementation } from '@nythronix/proto/approval';
import type { CommandChecks } from '../domain/commandChecks.ts';
import type { Policies } from '../domain/policies.ts';
import type { Replays } from '../domain/replays.ts';

export function policyHandlers(
  policies: Policies,
  checks: CommandChecks,
  replays: Replays,
): PolicyServiceImplementation<Caller> {
  return {
    async checkCommands({ commands }, { principal }) {
      return { classifications: await checks.check(principal.organizationId, commands) };
    },
    async getPolicy(_request, { principal }) {
      const policy = await policies.get(principal.organizationId);
      // None is on offer, but one that is stored can be seen and removed.
      const availableRuleSets = (policy.tuning?.ruleSets ?? []).map((name) => ({
        name,
        description: '',
        commands: [],
      }));
      return { ...policy, availableRuleSets };
    },
    async listExactReads(_request, { principal }) {
      return { commands: exactReadsOf(await policies.inForce(principal.organizationId)) };
    },
    replayPolicy(request, { principal, signal }) {
      return replays.replay(principal.organizationId, request, signal);
    },
    updatePolicy(request, { principal }) {
      return policies.update(principal, request);
    },
  };
}
