import { ActionIcon, Indicator } from '@mantine/core';
import { Menu } from 'lucide-react';
import { createContext, type ReactNode, use } from 'react';
import { useWaitingCards } from '../approvals/useWaitingCards.ts';
import { common } from '../i18n/common.ts';

export const OpenMenuContext = createContext(() => {});

/** Opens the sidebar on a phone. */
export function MenuButton(): ReactNode {
  const hasWaitingCards = useWaitingCards().length > 0;
  return (
    <Indicator hiddenFrom="sm" disabled={!hasWaitingCards} color="orange" size={8} offset={6} zIndex={1} lh={0}>
      <ActionIcon size="lg" aria-label={common.openMenu} onClick={use(OpenMenuContext)}>
        <Menu size={20} />
      </ActionIcon>
    </Indicator>
  );
}
