import type { OutgoingHttpHeaders } from 'node:http2';
import { phrase } from '@nythronix/kit/common/phrase';
import { authorize } from '@nythronix/kit/service/authorize';
import { NyxError, Status, unauthenticated, unavailable } from '@nythronix/kit/common/errors';
import { type Logger, REQUEST_ID_HEADER } from '@nythronix/kit/client/log';
import { Counter, Gauge } from '@nythronix/kit/client/metrics';
import { type Principal, PRINCIPAL_HEADER, signPrincipal } from '@nythronix/kit/service/principal';
import { diskErrorOf } from '@nythronix/kit/service/store/diskErrors';
import { pause, type Running } from '@nythronix/kit/client/running';
import type { Authenticator } from '../domain/authenticator.ts';
import { type CallLimits, groupOf, strangerAt } from './callLimits.ts';
import type { IncomingCall } from './incomingCall.ts';
import { pick, Relay, serviceAway } from './relay.ts';
import type { Route } from './routingTable.ts';
import { FairQueue } from './fairQueue.ts';
import { VISITOR_HEADERS, type VisitorReader } from './visitorHeaders.ts';

const MAX_MESSAGE_BYTES = 4 * 2 ** 20;
const MAX_ANONYMOUS_MESSAGE_BYTES = 16 * 2 ** 10;
/** Nothing else that a client sends reaches a service: no credential, and no principal of its own making. */
const FORWARDED_HEADERS = ['grpc-timeout', 'grpc-encoding'];
const GRACE_MS = 3000;

const openCalls = new Gauge({ name: 'nyx_gateway_open_calls', help: 'Calls and streams that are open at the door.' });
const refusals = new Counter({
  name: 'nyx_gateway_refusals_total',
  help: 'Calls that the door did not forward, by error code.',
  labelNames: ['code'],
});

interface Parts {
  routes: Map<string, Route>;
  authenticator: Authenticator;
  limits: CallLimits;
  visitorOf: VisitorReader;
  meshSecret: string;
  /** A folder on the database's disk. */
  diskFolder?: string;
  log: Logger;
}

/** The only way in: authenticates a call, authorizes it, signs its principal and forwards its bytes. */
export class Door implements Running {
  private readonly parts: Parts;
  private readonly open = new Map<Relay, Route>();
  private readonly queue = new FairQueue();
  private isClosing = false;

  constructor(parts: Parts) {
    this.parts = parts;
  }

  async admit(call: IncomingCall): Promise<void> {
    const relay = new Relay(call, this.parts.log);
    try {
      await this.forward(call, relay);
    } catch (err) {
      const error = err instanceof NyxError ? err : (diskErrorOf(err, this.parts.diskFolder) ?? serviceAway());
      const cause = error === err ? undefined : err;
      this.parts.log.debug(
        { method: call.path, code: error.code, requestId: relay.requestId, err: cause },
        'call refused',
      );
      refusals.inc({ code: error.code });
      relay.fail(error);
    }
  }

  /** Streams end at once, so that their clients move to another replica. Other calls get a moment to finish. */
  async stop(): Promise<void> {
    this.isClosing = true;
    for (const [relay, route] of this.open) if (route.responseStream) relay.fail(closing());
    const finished = new AbortController();
    const ends = [...this.open.keys()].map((relay) => new Promise<void>((resolve) => relay.atEnd(resolve)));
    await Promise.race([Promise.all(ends), pause(GRACE_MS, finished.signal)]);
    finished.abort();
    for (const relay of this.open.keys()) relay.fail(closing());
    for (const { upstream } of this.parts.routes.values()) upstream.close();
  }

  private async forward(call: IncomingCall, relay: Relay): Promise<void> {
    const route = this.parts.routes.get(call.path);
    if (!route)
      throw new NyxError(
        Status.UNIMPLEMENTED,
        'request.unknown_method',
        phrase('request.unknown_method', { path: call.path }),
      );
    if (this.isClosing) throw closing();
    openCalls.set(this.open.set(relay, route).size);
    relay.atEnd(() => this.open.delete(relay) && openCalls.set(this.open.size));

    // A credential is ignored where none is needed, so a stale cookie does not stand in the way of signing in.
    const principal = route.access.anyone
      ? strangerAt(this.parts.visitorOf(call).address)
      : await this.authenticate(call, route, relay);
    relay.atEnd(await this.parts.limits.enter(principal));
    authorize(route.access, principal);
    const endTurn = await this.waitForTurn(principal, relay);
    if (relay.isOver) return;

    const { path: method } = call;
    const { requestId } = relay;
    this.parts.log.debug(
      { method, requestId, caller: principal.id, organizationId: principal.organizationId },
      'call admitted',
    );
    await relay.connect({
      open: async () =>
        (await route.upstream.request(this.headersFor(call, route, principal, requestId))).once('response', endTurn),
      isRepeatable: route.isRepeatable === true,
      maxMessageBytes: route.access.anyone ? MAX_ANONYMOUS_MESSAGE_BYTES : MAX_MESSAGE_BYTES,
      requestStream: route.requestStream,
    });
  }

  /** Returns the way to end the turn. A call that is cancelled stops waiting. */
  private async waitForTurn(principal: Principal, relay: Relay): Promise<() => void> {
    let proceed = (): void => undefined;
    const waiting = new Promise<void>((resolve) => (proceed = resolve));
    const endTurn = this.queue.take(groupOf(principal), proceed);
    relay.atEnd(endTurn);
    relay.atEnd(proceed);
    await waiting;
    return endTurn;
  }

  private async authenticate(call: IncomingCall, route: Route, relay: Relay): Promise<Principal> {
    if (!call.token) throw unauthenticated('auth.required/bearer');
    const { authenticator, limits, visitorOf } = this.parts;
    const { principal, calls } = await authenticator.authenticate(call.token, (query) =>
      limits.lookUp(visitorOf(call).address, query),
    );
    // An identity call is brief, and may itself be what ends the credential.
    if (route.area !== 'identity') {
      calls.add(relay);
      relay.atEnd(() => calls.delete(relay));
    }
    return principal;
  }

  private headersFor(call: IncomingCall, route: Route, principal: Principal, requestId: string): OutgoingHttpHeaders {
    const seen = principal.kind === 'ACTOR_KIND_AGENT' ? { address: this.parts.visitorOf(call).address } : undefined;
    const headers: OutgoingHttpHeaders = {
      ':method': 'POST',
      ':path': route.upstreamPath ?? call.path,
      'content-type': 'application/grpc',
      te: 'trailers',
      [PRINCIPAL_HEADER]: signPrincipal(seen ? { ...principal, ...seen } : principal, this.parts.meshSecret),
      [REQUEST_ID_HEADER]: requestId,
      ...pick(call.headers, FORWARDED_HEADERS),
    };
    if (route.area === 'identity') {
      const { address, client } = this.parts.visitorOf(call);
      headers[VISITOR_HEADERS.address] = address;
      headers[VISITOR_HEADERS.client] = client;
      if (call.isFromBrowser) headers[VISITOR_HEADERS.browser] = 'true';
    }
    return headers;
  }
}

function closing(): NyxError {
  return unavailable('service.unavailable/stopping');
}
