import type { Caller } from '@nythronix/kit/service/serve';
import { Approval } from '@nythronix/proto/approval';
import type { ExecInternalServiceImplementation } from '@nythronix/proto/exec';
import type { Domain } from '../domain/domain.ts';
import { maskStored } from '../domain/storedText.ts';

export function internalHandlers(domain: Domain): ExecInternalServiceImplementation<Caller> {
  return {
    async runFromChannel(message, { principal }) {
      await domain.channelRuns.run(principal.organizationId, message);
      return {};
    },
    async startApproved({ approval = Approval.create() }, { principal: { organizationId } }) {
      if (approval.rollout) domain.fleetDriver.nudge(await domain.rollouts.create(organizationId, approval));
      else await domain.selfStarts.startSingle(organizationId, approval);
      return {};
    },
    async cancelTask({ taskId }, { principal: { organizationId } }) {
      await domain.rolloutControls.haltTask(organizationId, taskId);
      await domain.cancellations.cancelTask(organizationId, taskId);
      return {};
    },
    async maskText(masking, { principal }) {
      await maskStored(domain.database, principal.organizationId, masking);
      return {};
    },
  };
}
