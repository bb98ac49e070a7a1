import { createHmac } from 'node:crypto';
import { phrase } from '@nythronix/kit/common/phrase';
import { type Carrier, isFinalStatus } from './carrier.ts';
import { webhookUrl } from './webhookUrl.ts';

export const SIGNING_SECRET_PREFIX = 'whsec_';

/** Signed as Standard Webhooks describes, so that a receiver can use one of its libraries. */
export const signedWebhook: Carrier = {
  addressOf: ({ url }) => ({ url: webhookUrl(url) }),
  paceMs: () => 0,

  compose({ signingSecret = '' }, { deliveryId, time, card, cabinetUrl }) {
    const event = card
      ? { type: 'approval.waiting', data: card }
      : { type: 'test', data: { url: `${cabinetUrl}/approvals/` } };
    const body = JSON.stringify({ ...event, timestamp: time });
    const timestamp = String(Math.floor(time.getTime() / 1000));
    const key = Buffer.from(signingSecret.slice(SIGNING_SECRET_PREFIX.length), 'base64');
    const signature = createHmac('sha256', key).update(`${deliveryId}.${timestamp}.${body}`).digest('base64');
    const headers = {
      'webhook-id': deliveryId,
      'webhook-timestamp': timestamp,
      'webhook-signature': `v1,${signature}`,
    };
    return { body, headers };
  },

  judge({ status }) {
    if (status >= 200 && status < 300) return undefined;
    const problem = phrase(status < 400 ? 'problem.redirect' : 'problem.webhook', { status });
    return { problem, isFinal: isFinalStatus(status) };
  },
};
