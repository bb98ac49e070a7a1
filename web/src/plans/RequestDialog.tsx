import { Autocomplete, Group, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { RequestApprovalRequest } from '@nythronix/proto/exec';
import { useQuery } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { api, NO_TIME_LIMIT } from '../api/api.ts';
import { machinesQuery } from '../api/queries.ts';
import { ChannelSelect } from '../chat/ChannelSelect.tsx';
import { routes } from '../routes.ts';
import type { DialogProps } from '../ui/dialogs.tsx';
import { FormDialog } from '../ui/Form.tsx';
import { NumberField } from '../ui/NumberField.tsx';
import { AS_NUMBER } from '../ui/textForms.ts';
import { FileField } from './FileField.tsx';
import { words } from './words.ts';

const EXAMPLE = `steps:
  - edit:
      path: /etc/nginx/nginx.conf
      old_text: worker_connections 512;
      new_text: worker_connections 2048;
      sudo: true
  - run: sudo nginx -t
apply: sudo systemctl reload nginx
check: curl -fsS http://localhost/`;

type What = Partial<Pick<RequestApprovalRequest, 'plan' | 'runbook'>>;

export interface Place {
  channelId?: string;
  threadId?: string;
  target?: string;
  /** Returns true if the card is now in front of the reader. Otherwise its own page opens. */
  onPosted?: () => boolean;
}

interface RequestDialogProps extends DialogProps, Place {
  title: string;
  what: () => What | Promise<What>;
  children: ReactNode;
}

/** Asks where and why, and posts the card of a plan or a runbook. */
export function RequestDialog({ what, children, onPosted, ...given }: RequestDialogProps): ReactNode {
  const [target, setTarget] = useState(given.target ?? '');
  const [channelId, setChannelId] = useInputState(given.channelId ?? '');
  const [reason, setReason] = useInputState('');
  const [batchSize, setBatchSize] = useInputState('');
  const [soakSecs, setSoakSecs] = useInputState('');
  const machines = useQuery(machinesQuery).data ?? [];
  const labelled = machines.flatMap(({ labels }) => Object.entries(labels).map((pair) => pair.join('=')));
  const isSelector = /[=*]/.test(target);
  const router = useRouter();

  async function submit(requestId: string): Promise<string | undefined> {
    const rollout = { batchSize: AS_NUMBER.parse(batchSize) || 0, soakSecs: AS_NUMBER.parse(soakSecs) || 0 };
    const where = isSelector ? { selector: target.trim(), rollout } : { machine: target.trim() };
    const request = { ...(await what()), ...where, requestId, reason, channelId, threadId: given.threadId };
    return (await api.exec.requestApproval(request, NO_TIME_LIMIT)).approval?.id;
  }
  return (
    <FormDialog
      title={given.title}
      onClose={given.onClose}
      size="lg"
      submitLabel={words.post}
      submit={submit}
      onSuccess={(id) => !onPosted?.() && id && router.push(routes.approval(id))}
    >
      {children}
      <Autocomplete
        label={words.target}
        description={words.targetHint}
        data={[...new Set([...machines.map(({ name }) => name), ...labelled])]}
        limit={8}
        value={target}
        onChange={setTarget}
        autoCapitalize="none"
        required
      />
      {isSelector && (
        <Group grow align="flex-end">
          <NumberField label={words.batchSize} min={1} max={1000} value={batchSize} onChange={setBatchSize} />
          <NumberField label={words.soakSecs} min={0} max={86_400} value={soakSecs} onChange={setSoakSecs} />
        </Group>
      )}
      {!given.channelId && <ChannelSelect value={channelId} onChange={setChannelId} required />}
      <TextInput label={words.why} value={reason} onChange={setReason} required />
    </FormDialog>
  );
}

export function RequestPlanDialog(dialog: DialogProps): ReactNode {
  const [file, setFile] = useState('');
  async function what(): Promise<What> {
    // The parser is fetched only by those who use this form.
    const { parsePlanFile } = await import('@nythronix/kit/common/planFiles/planFile');
    return { plan: parsePlanFile(file) };
  }
  return (
    <RequestDialog {...dialog} title={words.request} what={what}>
      <FileField label={words.file} example={EXAMPLE} value={file} onChange={setFile} />
    </RequestDialog>
  );
}
