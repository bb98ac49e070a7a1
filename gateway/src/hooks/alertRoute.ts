import type { IncomingMessage, ServerResponse } from 'node:http';
import { exhausted, isTransient, NyxError, notFound, Status, unauthenticated } from '@nythronix/kit/common/errors';
import type { Mesh } from '@nythronix/kit/service/mesh';
import { AlertIntakeServiceDefinition, type ReceiveAlertsResponse } from '@nythronix/proto/chat';
import type { CallLimits } from '../door/callLimits.ts';
import type { HttpRoute } from '../door/httpRoute.ts';
import type { VisitorReader } from '../door/visitorHeaders.ts';

const PREFIX = '/hooks/alerts/';
const MAX_BODY_BYTES = 4_000_000;
const STORE_TIMEOUT_MS = 30_000;
const HTTP_STATUSES: Partial<Record<Status, number>> = {
  [Status.INVALID_ARGUMENT]: 400,
  [Status.UNAUTHENTICATED]: 401,
  [Status.NOT_FOUND]: 404,
  [Status.FAILED_PRECONDITION]: 409,
};

/** Takes alerts from monitoring systems. The answer is 200 only once they are stored. */
export function alertRoute(mesh: Mesh, limits: CallLimits, visitorOf: VisitorReader): HttpRoute {
  const intake = mesh.client(AlertIntakeServiceDefinition);
  const lines = new Map<string, Promise<unknown>>();

  /** One hook's requests all need its channel's lock, so a storm waits here, and holds no database connection. */
  function inLine<Result>(hookId: string, work: () => Promise<Result>): Promise<Result> {
    const result = (lines.get(hookId) ?? Promise.resolve()).then(work);
    const tail: Promise<unknown> = result
      .catch(() => undefined)
      .then(() => lines.get(hookId) === tail && lines.delete(hookId));
    lines.set(hookId, tail);
    return result;
  }

  async function receive(request: IncomingMessage, url: URL): Promise<ReceiveAlertsResponse> {
    const [, alertHookId] = /^([\da-f-]{36})\/?$/.exec(url.pathname.slice(PREFIX.length)) ?? [];
    if (!alertHookId) throw notFound('alert_hook.not_found/address');
    const secret = secretOf(request, url);
    const { address } = visitorOf({ headers: request.headers, peerAddress: request.socket.remoteAddress ?? '' });
    const { organizationId } = await limits.lookUp(address, () => intake.confirmAlertHook({ alertHookId, secret }));
    const leave = await limits.enter({ kind: 'ACTOR_KIND_ALERT_HOOK', id: alertHookId, name: '', organizationId });
    return inLine(alertHookId, async () =>
      intake.receiveAlerts(
        { alertHookId, body: await bodyOf(request) },
        { organizationId, timeoutMs: STORE_TIMEOUT_MS },
      ),
    ).finally(leave);
  }

  return {
    prefix: PREFIX,
    allowsPlainHttp: true,
    async handle(request, response, url) {
      if (request.method !== 'POST' && request.method !== 'PUT') {
        const error = { code: 'request.invalid', message: 'Send alerts here with POST.' };
        return answer(response.setHeader('allow', 'POST, PUT'), 405, { error });
      }
      try {
        answer(response, 200, await receive(request, url));
      } catch (error) {
        if (request.readableAborted) return;
        if (!(error instanceof NyxError)) throw error;
        request.resume();
        const status = statusOf(error);
        if (status === 401) response.setHeader('www-authenticate', 'Basic realm="Nythronix"');
        answer(response, status, { error: { code: error.code, message: error.message } });
      }
    },
  };
}

/** A bearer token, a Basic password, or for senders that can set no header, a query parameter. */
function secretOf({ headers }: IncomingMessage, url: URL): string {
  const [, scheme = '', value = ''] = /^(bearer|basic)\s+(.*)$/i.exec(headers.authorization ?? '') ?? [];
  const fromHeader =
    scheme.toLowerCase() === 'basic'
      ? Buffer.from(value, 'base64')
          .toString()
          .replace(/^[^:]*:/, '')
      : value;
  const secret = (url.searchParams.get('secret') ?? fromHeader).trim();
  if (!secret) throw unauthenticated('auth.required/hook');
  return secret;
}

async function bodyOf(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MAX_BODY_BYTES) {
      throw exhausted('request.too_large/alert_body');
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Alertmanager tries again only after a 5xx, so a rate limit is a 503, not a 429. */
function statusOf(error: NyxError): number {
  if (error.code === 'request.too_large') return 413;
  return isTransient(error) ? 503 : (HTTP_STATUSES[error.status] ?? 500);
}

function answer(response: ServerResponse, status: number, json: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(`${JSON.stringify(json)}\n`);
}
