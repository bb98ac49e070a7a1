import type { Caller } from '@nythronix/kit/service/serve';
import { exactReadsOf, prepareSqlParsers } from '@nythronix/policy';
import { type PolicyServiceImplementation } from '@nythronix/proto/approval';
import { classifyCommand } from '../domain/classifyPlan.ts';
import type { Policies } from '../domain/policies.ts';
import type { Replays } from '../domain/replays.ts';

export function policyHandlers(policies: Policies, replays: Replays): PolicyServiceImplementation<Caller> {
  return {
    async checkCommands({ commands }, { principal }) {
      const tuning = await policies.inForce(principal.organizationId);
      await Promise.all(commands.map(prepareSqlParsers));
      return { classifications: commands.map((command) => classifyCommand(command, tuning)) };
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
