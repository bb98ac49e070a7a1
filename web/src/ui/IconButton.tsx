import { ActionIcon, type ActionIconProps, Tooltip } from '@mantine/core';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

type IconButtonProps = { icon: LucideIcon; label: string } & ActionIconProps &
  Omit<ComponentProps<'button'>, keyof ActionIconProps>;

export function IconButton({ icon: Icon, label, ...button }: IconButtonProps): ReactNode {
  return (
    <Tooltip label={label}>
      <ActionIcon aria-label={label} c={button.variant ? undefined : 'dimmed'} {...button}>
        <Icon size={15} />
      </ActionIcon>
    </Tooltip>
  );
}
