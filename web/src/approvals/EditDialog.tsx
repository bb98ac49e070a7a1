import { Textarea } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { Approval } from '@nythronix/proto/approval';
import { usePathname, useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { common } from '../i18n/common.ts';
import { routes } from '../routes.ts';
import type { DialogProps } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { words } from './words.ts';

const CODE = { classNames: { input: 'mono' }, spellCheck: false, autoCapitalize: 'none', autosize: true };

/** Shows every text that the new card will carry, so that none of the old ones runs unseen. */
export function EditDialog({ approval, ...dialog }: DialogProps & { approval: Approval }): ReactNode {
  const [command, setCommand] = useInputState(approval.command);
  const [reason, setReason] = useInputState(approval.reason);
  const [check, setCheck] = useInputState(approval.guard?.check ?? '');
  const [rollback, setRollback] = useInputState(approval.guard?.rollback ?? '');
  const isInChannel = usePathname() === '/';
  const router = useRouter();
  const edit = { approvalId: approval.id, command, reason, check, rollback };
  return (
    <FormDialog
      {...dialog}
      title={words.editCommand}
      size="lg"
      submitLabel={common.save}
      submit={(requestId) => api.approvals.editApproval({ requestId, ...edit })}
      onSuccess={(edited) => edited.approval && !isInChannel && router.push(routes.approval(edited.approval.id))}
    >
      <Textarea
        {...CODE}
        label={words.command}
        description={words.editHint}
        value={command}
        onChange={setCommand}
        minRows={3}
        required
        data-autofocus
      />
      <Textarea label={words.why} value={reason} onChange={setReason} autosize required />
      <Textarea {...CODE} label={words.editCheck} value={check} onChange={setCheck} />
      <Textarea {...CODE} label={words.rollback} value={rollback} onChange={setRollback} />
    </FormDialog>
  );
}
