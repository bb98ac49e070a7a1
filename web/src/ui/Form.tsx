import { Button, Group, Modal, Stack } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { v4 as newRequestId } from 'uuid';
import { useAction } from '../api/useAction.ts';
import { common } from '../i18n/common.ts';
import { ErrorCallout } from './Callout.tsx';

interface FormProps<Result> {
  submitLabel: string;
  isDangerous?: boolean;
  isWide?: boolean;
  /** The request id stays the same until a submission succeeds, so a retry does nothing twice. */
  submit: (requestId: string) => Promise<Result>;
  onSuccess?: (result: Result) => void;
  onCancel?: () => void;
  children?: ReactNode;
}

/** A form that shows its progress and its failure, and keeps what was typed. */
export function Form<Result>(props: FormProps<Result>): ReactNode {
  const { submitLabel, isDangerous, isWide, submit, onSuccess, onCancel, children } = props;
  const [requestId, setRequestId] = useState(() => newRequestId());
  const action = useAction(() => submit(requestId), {
    showsError: true,
    onSuccess: (result) => {
      setRequestId(newRequestId());
      onSuccess?.(result);
    },
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!action.isPending) action.mutate();
      }}
    >
      <Stack>
        {children}
        <ErrorCallout error={action.error} />
        <Group justify={onCancel ? 'flex-end' : 'flex-start'} gap="xs" grow={isWide}>
          {onCancel && (
            <Button variant="default" onClick={onCancel}>
              {common.cancel}
            </Button>
          )}
          <Button type="submit" color={isDangerous ? 'red' : undefined} loading={action.isPending}>
            {submitLabel}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

interface FormDialogProps<Result> extends Omit<FormProps<Result>, 'onCancel'> {
  title: string;
  size?: 'md' | 'lg';
  onClose: () => void;
  /** Shown in place of the form once it has succeeded, for a secret that is given once. */
  showResult?: (result: Result) => ReactNode;
}

export function FormDialog<Result>({ title, size, onClose, showResult, ...form }: FormDialogProps<Result>): ReactNode {
  const [shown, setShown] = useState<ReactNode>();
  function finish(result: Result): void {
    form.onSuccess?.(result);
    const secret = showResult?.(result);
    if (secret) setShown(secret);
    else onClose();
  }
  return (
    <Modal opened title={title} size={size} onClose={onClose} closeOnClickOutside={false}>
      {shown ? (
        <Stack>
          {shown}
          <Button variant="default" ml="auto" onClick={onClose} autoFocus>
            {common.done}
          </Button>
        </Stack>
      ) : (
        <Form {...form} onSuccess={finish} onCancel={onClose} />
      )}
    </Modal>
  );
}
