import { TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { Runbook } from '@nythronix/proto/exec';
import { type ReactNode, useState } from 'react';
import { api } from '../api/api.ts';
import { toastSaved } from '../api/useAction.ts';
import { common } from '../i18n/common.ts';
import { FileField } from '../plans/FileField.tsx';
import type { DialogProps } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { words } from './words.ts';

const EXAMPLE = `description: Restart a service
parameters:
  service:
    type: name
steps:
  - run: sudo systemctl restart \${{ service }}
check: systemctl is-active \${{ service }}`;

/** With `base`, it saves that runbook's next version. */
export function SaveRunbookDialog({
  base,
  file: first,
  ...dialog
}: DialogProps & { base?: Runbook; file?: string }): ReactNode {
  const [name, setName] = useInputState(base?.name ?? '');
  const [file, setFile] = useState(first ?? base?.file ?? '');
  return (
    <FormDialog
      {...dialog}
      title={base?.name ?? words.add}
      size="lg"
      submitLabel={common.save}
      submit={() => api.runbooks.saveRunbook({ name, file, baseVersion: base?.version })}
      onSuccess={toastSaved}
    >
      {!base && <TextInput label={words.name} value={name} onChange={setName} required data-autofocus />}
      <FileField label={words.file} example={EXAMPLE} value={file} onChange={setFile} />
    </FormDialog>
  );
}
