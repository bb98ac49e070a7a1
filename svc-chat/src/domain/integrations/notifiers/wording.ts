import type { Notification } from './carrier.ts';

/** Plain text, which each carrier escapes in its own way. */
export interface Wording {
  title: string;
  command?: string;
  facts: string;
  link: { url: string; label: string };
}

export function wordingOf({ card, cabinetUrl }: Notification): Wording {
  if (!card) {
    const link = { url: `${cabinetUrl}/approvals/`, label: 'Open the cabinet' };
    return { title: 'A test from Nythronix', facts: 'Cards that wait for approval will be announced here.', link };
  }
  const unnamed = card.machineCount - card.machines.length;
  const machines = card.machines.join(', ') + (unnamed > 0 ? ` and ${unnamed} more` : '');
  const facts = [
    card.command?.endsWith('…') && 'This is only the start. The card has the rest',
    card.reason && `Why: ${card.reason}`,
    `Asked by ${card.requester}${card.channel && ` in #${card.channel}`}`,
    card.editedBy && `Edited by ${card.editedBy}`,
    card.isRetry && 'It retries a halted rollout',
    card.asRoot && 'It runs as root',
    `Takes: ${card.categories.join(', ')}${card.twoPerson ? '; two people' : ''}`,
  ];
  return {
    title: `Approval needed${machines && ` on ${machines}`}`,
    command: card.command,
    facts: facts.filter(Boolean).join('\n'),
    link: { url: card.url, label: 'Open the card' },
  };
}

/** Slack's text and Telegram's HTML both reserve exactly these. */
export function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
