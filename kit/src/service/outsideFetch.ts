import { lookup, promises as dns } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch, type RequestInit, type Response } from 'undici';
import { proxySettingsOf } from '../client/proxySettings.ts';
import { forbidden, NyxError } from '../common/errors.ts';

const MAX_RESPONSE_BYTES = 2 ** 20;

export type OutsideFetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** Hosts that the server's settings let through, whatever their addresses, and the name of that setting. */
export interface AllowedHosts {
  hosts: string[];
  settingName: string;
}

export function isAllowedHost({ hosts }: AllowedHosts, { hostname, host }: URL): boolean {
  return hosts.some((allowed) => [hostname, host].includes(allowed.toLowerCase()));
}

export function isPublicAddress(address: string): boolean {
  return ipaddr.process(address).range() === 'unicast';
}

/**
 * A fetch for addresses that an organization supplies, which must not reach the control plane's own network.
 * The address is checked as the connection is made, so a name can't change its answer in between.
 * Behind HTTPS_PROXY the proxy makes the connection, so the name is checked beforehand, if it can be looked up here.
 */
export function outsideFetch(allowed: AllowedHosts, env = process.env): OutsideFetch {
  const notPublic = (host: string): NyxError =>
    forbidden('network.private_address', { host, setting: allowed.settingName });
  const publicLookup: LookupFunction = (hostname, options, answer) =>
    lookup(hostname, options, (error, found, family) => {
      const addresses = error ? [] : typeof found === 'string' ? [found] : found.map(({ address }) => address);
      answer(addresses.every(isPublicAddress) ? error : notPublic(hostname), found, family);
    });
  const proxy = proxySettingsOf(env);
  const dispatcherWith = (connect: { lookup?: LookupFunction }): Dispatcher => {
    const options = { maxResponseSize: MAX_RESPONSE_BYTES, connect };
    return proxy ? new EnvHttpProxyAgent({ ...options, ...proxy }) : new Agent(options);
  };
  const open = dispatcherWith({});
  const guarded = dispatcherWith({ lookup: publicLookup });

  /** The addresses that `publicLookup` will not get to see. */
  async function uncheckedAddresses(hostname: string): Promise<string[]> {
    const literal = hostname.replace(/^\[|\]$/g, '');
    if (isIP(literal)) return [literal];
    // On many networks only the proxy can look up outside names.
    const found = proxy ? await dns.lookup(hostname, { all: true }).catch(() => []) : [];
    return found.map(({ address }) => address);
  }

  return async (given, init) => {
    const url = new URL(given);
    const dispatcher = isAllowedHost(allowed, url) ? open : guarded;
    if (dispatcher === guarded && !(await uncheckedAddresses(url.hostname)).every(isPublicAddress)) {
      throw notPublic(url.hostname);
    }
    try {
      return await fetch(url, { ...init, dispatcher, redirect: 'manual' });
    } catch (error) {
      throw error instanceof Error && error.cause instanceof NyxError ? error.cause : error;
    }
  };
}
