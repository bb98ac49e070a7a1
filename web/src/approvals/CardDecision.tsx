import { Anchor, Button, Textarea } from '@mantine/core';
import { useTimeout } from '@mantine/hooks';
import type { Approval } from '@nythronix/proto/approval';
import { Check } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../api/api.ts';
import { useAction } from '../api/useAction.ts';
import { useSelf } from '../session/self.ts';
import { Callout } from '../ui/Callout.tsx';
import { useDialogs } from '../ui/dialogs.tsx';
import { rememberApproval } from './approvalQuery.ts';
import classes from './card.module.css';
import { EditDialog } from './EditDialog.tsx';
import { obstacleFor } from './obstacleFor.ts';
import { words } from './words.ts';

/** A new card can slide under a pointer that was about to approve the one before it. */
const ARMING_MS = 600;

export function CardDecision({ approval }: { approval: Approval }): ReactNode {
  const obstacle = obstacleFor(useSelf().operator, approval);
  const [comment, setComment] = useState<string>();
  const [isArmed, setIsArmed] = useState(false);
  useTimeout(() => setIsArmed(true), ARMING_MS, { autoInvoke: true });
  const dialogs = useDialogs();
  const decision = useAction(async (approve: boolean) => {
    const answer = await api.approvals.decideApproval({ approvalId: approval.id, approve, comment });
    if (answer.approval) rememberApproval(answer.approval);
  });

  function buttonProps(approve: boolean): Button.Props & { onClick(): void } {
    return {
      className: classes.decide,
      loading: decision.isPending && decision.variables === approve,
      disabled: decision.isPending || (approve && (!isArmed || obstacle !== undefined)),
      onClick: () => decision.mutate(approve),
    };
  }

  if (obstacle && !obstacle.mayStillReject) return <Callout>{obstacle.explanation}</Callout>;
  return (
    <>
      {obstacle && <Callout>{obstacle.explanation}</Callout>}
      {comment !== undefined && (
        <Textarea
          aria-label={words.comment}
          placeholder={words.comment}
          value={comment}
          onChange={(event) => setComment(event.currentTarget.value)}
          autosize
          autoFocus
        />
      )}
      <div className={classes.buttons}>
        <Button {...buttonProps(true)} leftSection={<Check size={16} />}>
          {words.approve}
        </Button>
        <Button {...buttonProps(false)} variant="default">
          {words.reject}
        </Button>
        <div className={classes.extras}>
          {comment === undefined && (
            <Anchor component="button" size="sm" c="dimmed" onClick={() => setComment('')}>
              {words.addComment}
            </Anchor>
          )}
          {!approval.skillCall && (
            <Anchor
              component="button"
              size="sm"
              c="dimmed"
              onClick={() => dialogs.open((props) => <EditDialog {...props} approval={approval} />)}
            >
              {words.editCommand}
            </Anchor>
          )}
        </div>
      </div>
    </>
  );
}
