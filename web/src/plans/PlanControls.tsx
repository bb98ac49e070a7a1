import { Anchor, Button, Group, Text } from '@mantine/core';
import type { Approval } from '@nythronix/proto/approval';
import type { FleetRun } from '@nythronix/proto/exec';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { v4 as newRequestId } from 'uuid';
import { api, NO_TIME_LIMIT } from '../api/api.ts';
import { useAction } from '../api/useAction.ts';
import { formatClock } from '../i18n/format.ts';
import { routes } from '../routes.ts';
import { SaveRunbookDialog } from '../runbooks/SaveRunbookDialog.tsx';
import { useHasRole } from '../session/self.ts';
import { useDialogs } from '../ui/dialogs.tsx';
import { hasUndo } from './hasUndo.ts';
import { words } from './words.ts';

function isRunning(run: FleetRun): boolean {
  return run.state === 'FLEET_RUN_STATE_RUNNING' || run.runningMachineNames.length > 0;
}

/** What a rollout waits for. */
export function RolloutWaits({ run }: { run: FleetRun }): ReactNode {
  if (!isRunning(run)) return null;
  return (
    <>
      {run.soakEndTime && <Text size="sm">{words.soaking(formatClock(run.soakEndTime))}</Text>}
      {run.queuedMachineNames.length > 0 && <Text size="sm">{words.queued(run.queuedMachineNames.join(', '))}</Text>}
    </>
  );
}

/** What can be done with a plan that has ended. */
export function PlanControls({
  approval: { id, plan, undoOfId },
  run,
}: {
  approval: Approval;
  run: FleetRun;
}): ReactNode {
  const mayPost = useHasRole('ROLE_OPERATOR');
  const router = useRouter();
  const dialogs = useDialogs();
  const undo = useAction(() => api.exec.undoPlan({ requestId: newRequestId(), approvalId: id }, NO_TIME_LIMIT), {
    onSuccess: ({ approval }) => approval && router.push(routes.approval(approval.id)),
  });
  const save = useAction(async () => {
    const { formatPlanFile } = await import('@nythronix/kit/common/planFiles/planFile');
    const file = plan && formatPlanFile(plan);
    dialogs.open((props) => <SaveRunbookDialog {...props} file={file} />);
  });

  if (!plan || undoOfId || isRunning(run)) return null;
  const mayHaveWork =
    plan.steps.some(hasUndo) && run.groups.some(({ sample }) => sample?.verdict !== 'VERDICT_ROLLED_BACK');
  return (
    <Group gap={8}>
      {mayPost && mayHaveWork && (
        <Button variant="default" size="xs" loading={undo.isPending} onClick={() => undo.mutate()}>
          {words.undo}
        </Button>
      )}
      {mayPost && run.succeeded > 0 && (
        <Button variant="default" size="xs" loading={save.isPending} onClick={() => save.mutate()}>
          {words.saveAsRunbook}
        </Button>
      )}
      {run.undoApprovalId && (
        <Anchor component={Link} href={routes.approval(run.undoApprovalId)} size="xs">
          {words.openUndo}
        </Anchor>
      )}
    </Group>
  );
}
