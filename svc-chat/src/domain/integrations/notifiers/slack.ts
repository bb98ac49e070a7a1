import { phrase } from '@nythronix/kit/common/phrase';
import { shortened } from '../../shortened.ts';
import { type Carrier, isFinalStatus } from './carrier.ts';
import { webhookUrl } from './webhookUrl.ts';
import { escaped, wordingOf } from './wording.ts';

const MAX_SECTION_LENGTH = 3000;

/** Cuts after escaping, which is what Slack counts, and never inside an escape. */
function fitted(text: string): string {
  return shortened(escaped(text), MAX_SECTION_LENGTH).replace(/&\w*…$/, '…');
}

/** An incoming webhook. Only our own link is markup. */
export const slack: Carrier = {
  addressOf: ({ url }) => ({ url: webhookUrl(url) }),
  paceMs: () => 1000,

  compose(_address, notification) {
    const { title, command, facts, link } = wordingOf(notification);
    const plain = [title, command, facts].filter((text) => text !== undefined);
    const blocks = [
      ...plain.map((text) => ({ type: 'plain_text', text: fitted(text), emoji: false })),
      { type: 'mrkdwn', text: `<${escaped(link.url)}|${link.label}>`, verbatim: true },
    ].map((text) => ({ type: 'section', text }));
    return { body: JSON.stringify({ text: fitted(title), mrkdwn: false, unfurl_links: false, blocks }) };
  },

  judge({ status, text }) {
    // Incoming webhooks answer with a bare word, and workflows with JSON.
    const code = (/^(\w{1,80})$/.exec(text.trim()) ?? /"error"\s*:\s*"(\w{1,80})"/.exec(text))?.[1];
    if (status === 200 && (code === 'ok' || /"ok"\s*:\s*true/.test(text))) return undefined;
    return {
      problem: phrase('problem.slack', { status, reply: code ?? phrase('problem.unknown_reply') }),
      isFinal: isFinalStatus(status),
    };
  },
};
