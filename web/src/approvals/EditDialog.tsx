import { Textarea, type TextareaProps } from '@mantine/core';
import type { Approval } from '@nythronix/proto/approval';
import { usePathname, useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { common } from '../i18n/common.ts';
import { routes } from '../routes.ts';
import { useDraft } from '../session/drafts.ts';
import type { DialogProps } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { words } from './words.ts';

const CODE = { classNames: { input: 'mono' }, spellCheck: false, autoCapitalize: 'none', autosize: true };

type Texts = Record<'command' | 'reason' | 'check' | 'rollback', string>;

/** Shows every text that the new card will carry, so that none of the old ones runs unseen. */
export function EditDialog({ approval, onClose }: DialogProps & { approval: Approval }): ReactNode {
  const [draft, setDraft] = useDraft(`${approval.id}.edit`);
  const { command, reason, guard } = approval;
  const typed = JSON.parse(draft ?? '{}') as Partial<Texts>;
  const texts: Texts = { command, reason, check: guard?.check ?? '', rollback: guard?.rollback ?? '', ...typed };
  const input = (name: keyof Texts): TextareaProps => ({
    value: texts[name],
    onChange: (event) => setDraft(JSON.stringify({ ...typed, [name]: event.currentTarget.value })),
  });
  function close(): void {
    setDraft(null);
    onClose();
  }
  const isInChannel = usePathname() === '/';
  const router = useRouter();
  return (
    <FormDialog
      onClose={close}
      title={words.editCommand}
      size="lg"
      submitLabel={common.save}
      submit={(requestId) => api.approvals.editApproval({ requestId, approvalId: approval.id, ...texts })}
      onSuccess={(edited) => edited.approval && !isInChannel && router.push(routes.approval(edited.approval.id))}
    >
      <Textarea
        {...CODE}
        label={words.command}
        description={words.editHint}
        {...input('command')}
        minRows={3}
        required
        data-autofocus
      />
      <Textarea label={words.why} {...input('reason')} autosize required />
      <Textarea {...CODE} label={words.editCheck} {...input('check')} />
      <Textarea {...CODE} label={words.rollback} {...input('rollback')} />
    </FormDialog>
  );
}
