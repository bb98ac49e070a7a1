import { Button } from '@mantine/core';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { type Confirmation, type DialogProps, useDialogs } from './dialogs.tsx';

interface DialogButtonProps {
  label: string;
  isPrimary?: boolean;
  dialog: (props: DialogProps) => ReactNode;
}

export function DialogButton({ label, isPrimary = false, dialog }: DialogButtonProps): ReactNode {
  const dialogs = useDialogs();
  return (
    <Button size="xs" variant={isPrimary ? 'filled' : 'default'} onClick={() => dialogs.open(dialog)}>
      {label}
    </Button>
  );
}

/** For what cannot be undone: it asks first. */
export function ConfirmButton(confirmation: Confirmation): ReactNode {
  const dialogs = useDialogs();
  return (
    <Button size="xs" variant="default" c="var(--bad)" onClick={() => dialogs.confirm(confirmation)}>
      {confirmation.label}
    </Button>
  );
}

export function LinkButton({ href, label }: { href: string; label: string }): ReactNode {
  return (
    <Button component={Link} href={href} prefetch={false} variant="default" size="xs">
      {label}
    </Button>
  );
}
