import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const BOT_TOKEN = '123456:mock-bot-token';
export const OLD_GROUP = '-4001';
export const SUPERGROUP = '-1004001';

function slackAnswer({ json, path }) {
  if (path.includes('archived')) return { status: 410, body: 'channel_is_archived' };
  if (!json.text && !json.blocks) return { status: 400, body: 'no_text' };
  const fits = ({ text }) => text.text.length >= 1 && text.text.length <= 3000;
  return json.blocks.length <= 50 && json.blocks.every(fits) ? { body: 'ok' } : { status: 400, body: 'invalid_blocks' };
}

export function telegramError(status, description, parameters?) {
  return { status, body: JSON.stringify({ ok: false, error_code: status, description, parameters }) };
}

function telegramAnswer({ json, path }) {
  if (path !== `/bot${BOT_TOKEN}/sendMessage`) return telegramError(401, 'Unauthorized');
  if (json.chat_id === OLD_GROUP) {
    const parameters = { migrate_to_chat_id: Number(SUPERGROUP) };
    return telegramError(400, 'Bad Request: group chat was upgraded to a supergroup chat', parameters);
  }
  const shown = json.text.replace(/<(b|pre)>([^<]*)<\/\1>/g, '$2').replace(/&(amp|lt|gt);/g, '_');
  if (/[<>&]/.test(shown)) return telegramError(400, "Bad Request: can't parse entities");
  if (shown.length > 4096) return telegramError(400, 'Bad Request: message is too long');
  return { body: JSON.stringify({ ok: true, result: { message_id: 1 } }) };
}

/** Slack's incoming webhooks under /services/, Telegram's Bot API under /bot, and a webhook's receiver elsewhere. */
export class MockServices {
  readonly requests = [];
  /** By a request's path or chat: the answers that come before the usual one. `hang` gives none. */
  readonly faults = new Map();
  readonly #lastSlackPost = new Map();
  readonly #server = createServer((incoming, response) => {
    void text(incoming).then((raw) => {
      const json = JSON.parse(raw);
      const request = {
        raw,
        json,
        path: incoming.url,
        to: json.chat_id ?? incoming.url,
        headers: incoming.headers,
        timeMs: Date.now(),
      };
      const { status = 200, headers, body, hang } = this.faults.get(request.to)?.shift() ?? this.#answer(request);
      this.requests.push({ ...request, status: hang ? 0 : status });
      if (!hang) response.writeHead(status, headers).end(body);
    });
  });

  static async start() {
    const mock = new MockServices();
    await once(mock.#server.listen(0, '127.0.0.1'), 'listening');
    return mock;
  }

  get port() {
    return this.#server.address().port;
  }

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  sentTo(destination) {
    return this.requests.filter(({ to }) => to === destination);
  }

  async stop() {
    const closed = once(this.#server.close(), 'close');
    this.#server.closeAllConnections();
    await closed;
  }

  #answer(request) {
    if (request.path.startsWith('/bot')) return telegramAnswer(request);
    if (!request.path.startsWith('/services/')) return { status: 204 };
    const isTooSoon = request.timeMs - this.#lastSlackPost.get(request.path) < 1000;
    if (isTooSoon) return { status: 429, headers: { 'retry-after': '1' }, body: 'rate_limited' };
    this.#lastSlackPost.set(request.path, request.timeMs);
    return slackAnswer(request);
  }
}
