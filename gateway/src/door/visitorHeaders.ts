import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import proxyAddress from 'proxy-addr';
import type { Visitor } from '../domain/sessions.ts';

/** What the door tells the identity handlers about a caller. It never forwards a client's own copies. */
export const VISITOR_HEADERS = { address: 'nyx-address', client: 'nyx-client', browser: 'nyx-browser' } as const;

export type VisitorReader = (request: { headers: IncomingHttpHeaders; peerAddress: string }) => Visitor;

export function visitorReader(trustedProxies: string[]): VisitorReader {
  const isTrusted = proxyAddress.compile(trustedProxies);
  return ({ headers, peerAddress }) => ({
    address: printable(proxyAddress({ headers, socket: { remoteAddress: peerAddress } } as IncomingMessage, isTrusted)),
    client: printable(headers['user-agent']),
  });
}

/** gRPC metadata is printable ASCII. */
function printable(text = ''): string {
  return text
    .replace(/[^ -~]/g, '?')
    .slice(0, 200)
    .trim();
}
