import type { CallContext } from 'nice-grpc';
import type { Visitor } from '../domain/sessions.ts';
import { VISITOR_HEADERS } from '../door/visitorHeaders.ts';

export function visitorOf({ metadata }: CallContext): Visitor {
  return { address: metadata.get(VISITOR_HEADERS.address) ?? '', client: metadata.get(VISITOR_HEADERS.client) ?? '' };
}

export function isBrowser({ metadata }: CallContext): boolean {
  return metadata.has(VISITOR_HEADERS.browser);
}
