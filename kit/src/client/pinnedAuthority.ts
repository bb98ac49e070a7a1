import { hash, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { isIP, type Socket } from 'node:net';
import { connect, type DetailedPeerCertificate } from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';
import { invalid, messageOf, refused, unavailable } from '../common/errors.ts';

const TIMEOUT_MS = 15_000;
const MAX_CHAIN_LENGTH = 10;
/** An invitation code or enrolment token ends with the fingerprint of the gateway's CA, if that is private. */
const PINNED_CODE = /^(nyx[a-z]+_[\da-f]+)_([\da-f]{64})$/;

export function fingerprintOf(certificateDer: Buffer): string {
  return hash('sha256', certificateDer);
}

export function withPin(code: string, fingerprint: string): string {
  return `${code}_${fingerprint}`;
}

export function withoutPin(code: string): string {
  return PINNED_CODE.exec(code)?.[1] ?? code;
}

/**
 * The PEM of the private CA that a code pins, fetched from the server. Undefined for a code with no pin, whose server
 * has a public certificate. Loopback is no exception: a container's published port does not arrive from loopback.
 */
export async function authorityFor(server: string, code: string, signal?: AbortSignal): Promise<string | undefined> {
  const pin = PINNED_CODE.exec(code.trim())?.[2];
  if (!pin) return undefined;
  if (!URL.canParse(`https://${server}`)) throw invalid('request.invalid', `"${server}" is not host:port.`);

  const chain = await fetchChain(new URL(`https://${server}`), signal).catch((error: unknown) => {
    signal?.throwIfAborted();
    throw unavailable('service.unavailable', `Cannot open a TLS connection to ${server}: ${messageOf(error)}`);
  });
  const authority = chain.find((der) => fingerprintOf(der) === pin);
  if (authority) return new X509Certificate(authority).toString();
  throw refused(
    'tls.pin_mismatch',
    `${server} is not the server that made this code. Check the address. If a proxy with its own certificate ` +
      'stands in front, set NYX_TLS_AT_PROXY on the gateway and make a new code.',
  );
}

/** The certificates that a server shows, its own first. Nothing is verified. */
export async function fetchChain(server: URL, callerSignal?: AbortSignal): Promise<Buffer[]> {
  const signal = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(callerSignal ? [callerSignal] : [])]);
  const host = server.hostname.replace(/^\[|\]$/g, '');
  const port = Number(server.port || 443);
  const proxy = getProxyForUrl(server.href);
  const socket = connect({
    host,
    port,
    socket: proxy ? await tunnel(new URL(proxy), `${server.hostname}:${port}`, signal) : undefined,
    servername: isIP(host) ? undefined : host,
    ALPNProtocols: ['h2'],
    // Nothing is sent here. Later connections verify the server against the CA that this one fetches.
    rejectUnauthorized: false,
  });
  try {
    await once(socket, 'secureConnect', { signal });
    const chain: Buffer[] = [];
    let link: Partial<DetailedPeerCertificate> | undefined = socket.getPeerCertificate(true);
    for (; link?.raw && chain.length < MAX_CHAIN_LENGTH; link = link.issuerCertificate) chain.push(link.raw);
    return chain;
  } finally {
    socket.destroy();
  }
}

async function tunnel(proxy: URL, target: string, signal: AbortSignal): Promise<Socket> {
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { host: target, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) };
  const connecting = request(proxy.origin, { method: 'CONNECT', path: target, headers, signal }).end();
  const [{ statusCode }, socket] = (await once(connecting, 'connect')) as [IncomingMessage, Socket];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy ${proxy.host} answered ${statusCode}`);
}
