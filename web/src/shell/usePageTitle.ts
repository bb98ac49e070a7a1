import { useDocumentTitle } from '@mantine/hooks';
import { useWaitingCards } from '../approvals/useWaitingCards.ts';

/** The tab's title leads with the number of waiting cards. */
export function usePageTitle(title: string): void {
  const waitingCount = useWaitingCards().length;
  useDocumentTitle(`${waitingCount > 0 ? `(${waitingCount}) ` : ''}${title} · Nythronix`);
}
