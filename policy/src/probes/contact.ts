import type { HttpUrl } from './httpUrl.ts';

/** A host that a read would reach or look up. The read runs only if the host is known. */
export interface Contact {
  /** A name or an address, as typed. */
  host: string;
  /** The program asks DNS about it, and does not connect to it. */
  onlyLooksUp?: boolean;
  /** The request, if it is HTTP. */
  url?: HttpUrl;
  /** Options add a query or a header to the request. */
  isCustom?: boolean;
}

/** The checked addresses of each name that a read connects to, by the name as typed. Addresses and `localhost` have none. */
export type Pins = ReadonlyMap<string, readonly string[]>;
