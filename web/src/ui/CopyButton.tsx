import { useTimeout } from '@mantine/hooks';
import copy from 'copy-to-clipboard';
import { Check, Copy, type LucideIcon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { common } from '../i18n/common.ts';
import { IconButton } from './IconButton.tsx';

interface CopyButtonProps {
  text: string;
  label?: string;
  icon?: LucideIcon;
}

/** Works on a plain-HTTP address too, where navigator.clipboard does not exist. */
export function CopyButton({ text, label = common.copy, icon = Copy }: CopyButtonProps): ReactNode {
  const [isCopied, setIsCopied] = useState(false);
  const reset = useTimeout(() => setIsCopied(false), 1500);
  return (
    <IconButton
      icon={isCopied ? Check : icon}
      label={isCopied ? common.copied : label}
      onClick={() => {
        setIsCopied(copy(text, { format: 'text/plain' }));
        reset.start();
      }}
    />
  );
}
