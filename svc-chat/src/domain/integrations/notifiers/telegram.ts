import { invalid } from '@nythronix/kit/common/errors';
import { phrase } from '@nythronix/kit/common/phrase';
import { z } from 'zod';
import { shortened } from '../../shortened.ts';
import { type Carrier, isFinalStatus } from './carrier.ts';
import { escaped, wordingOf } from './wording.ts';

const replySchema = z.object({
  ok: z.boolean(),
  description: z.string().optional(),
  parameters: z.object({ retry_after: z.number().optional(), migrate_to_chat_id: z.number().optional() }).optional(),
});

function replyIn(text: string): z.infer<typeof replySchema> | undefined {
  try {
    return replySchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** The Bot API's sendMessage. */
export const telegram: Carrier = {
  addressOf(request) {
    const [botToken, chatId] = [request.botToken.trim().replace(/^bot/i, ''), request.chatId.trim()];
    if (!/^\d+:[\w-]+$/.test(botToken)) throw invalid('notifier.invalid/bot_token');
    if (!/^(-?\d{1,20}|@\w{4,64})$/.test(chatId)) {
      throw invalid('notifier.invalid/chat_id');
    }
    return { botToken, chatId };
  },

  /** A group takes 20 messages a minute, and a person one a second. */
  paceMs: ({ chatId = '' }) => (/^\d/.test(chatId) ? 1000 : 3000),

  compose({ chatId }, notification) {
    const { title, command, facts, link } = wordingOf(notification);
    // Together under the 4,096 characters of a message. Outside <pre>, Telegram makes links and mentions of plain text.
    // Our own link is spelled out, because it drops an <a> whose host has no dot.
    const lines = [
      `<b>${escaped(shortened(title, 600))}</b>`,
      command && `<pre>${escaped(shortened(command, 1500))}</pre>`,
      `<pre>${escaped(shortened(facts, 1400))}</pre>`,
      `${link.label}: ${escaped(link.url)}`,
    ];
    const text = lines.filter(Boolean).join('\n');
    return {
      body: JSON.stringify({ chat_id: chatId, text, parse_mode: 'HTML', link_preview_options: { is_disabled: true } }),
    };
  },

  judge({ status, text }, address) {
    const reply = replyIn(text);
    if (reply?.ok) return undefined;
    const description = reply?.description?.replaceAll(address.botToken ?? '', '…') ?? 'no known reply';
    const problem = phrase('problem.telegram', { status, reply: shortened(description, 200) });
    const { retry_after: waitSecs, migrate_to_chat_id: chatId } = reply?.parameters ?? {};
    if (chatId) return { problem, isFinal: false, newAddress: { ...address, chatId: String(chatId) } };
    return { problem, isFinal: isFinalStatus(status), waitMs: waitSecs && waitSecs * 1000 };
  },
};
