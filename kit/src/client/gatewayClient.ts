import { isIP } from 'node:net';
import { checkServerIdentity, createSecureContext } from 'node:tls';
import { ChannelCredentials, type ChannelOptions } from '@grpc/grpc-js';
import { type Client, type CompatServiceDefinition, createChannel, createClientFactory } from 'nice-grpc';
import type { ClientSettings } from './settings.ts';
import { callWith, type Deadline, KEEPALIVE_OPTIONS } from './transport.ts';

const DEFAULT_TIMEOUT_MS = 20_000;
/** The cheapest first: some builds of Node lead with P-384, which more than doubles the gateway's work for each dial. */
export const KEY_EXCHANGES = 'X25519:P-256:P-384';

export interface GatewayAddress {
  /** As host:port. */
  server: string;
  /** A private CA's certificate, in PEM. */
  ca?: string;
  /** Default: only to loopback, and only when no CA is given. */
  plaintext?: boolean;
}
export type GatewayClient<Definition extends CompatServiceDefinition> = Client<Definition, Deadline>;

export interface GatewayConnection {
  client<Definition extends CompatServiceDefinition>(definition: Definition): GatewayClient<Definition>;
  close(): void;
}

export function gatewayAddressOf(settings: ClientSettings): GatewayAddress {
  return {
    server: settings.NYX_SERVER,
    ca: settings.NYX_CA,
    plaintext: settings.NYX_PLAINTEXT || undefined,
  };
}

export function isLoopback(server: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/i.test(server);
}

/** Opens a connection of its own to the gateway. Failed calls throw NyxError. */
export function connectGateway(
  { server, ca, plaintext = !ca && isLoopback(server) }: GatewayAddress,
  token?: string,
  channelOptions: ChannelOptions = {},
): GatewayConnection {
  const host = server.replace(/:\d+$/, '').replace(/^\[|\]$/g, '');
  const credentials = plaintext
    ? ChannelCredentials.createInsecure()
    : ChannelCredentials.createFromSecureContext(
        createSecureContext({ ca: ca || undefined, ecdhCurve: KEY_EXCHANGES }),
        {
          checkServerIdentity: (_name, certificate) => checkServerIdentity(host, certificate),
        },
      );
  const channel = createChannel(server, credentials, {
    ...KEEPALIVE_OPTIONS,
    'grpc.enable_http_proxy': isLoopback(server) ? 0 : 1,
    'grpc.enable_channelz': 0,
    'grpc.use_local_subchannel_pool': 1,
    'grpc.initial_reconnect_backoff_ms': 200,
    'grpc.max_reconnect_backoff_ms': 3000,
    'grpc.max_receive_message_length': 16 * 2 ** 20,
    // grpc-js would send an address as the server's name, which TLS forbids. The certificate is still checked for it.
    ...(isIP(host) !== 0 && { 'grpc.ssl_target_name_override': 'nythronix' }),
    ...channelOptions,
  });
  const factory = createClientFactory().use<Deadline>((call, { timeoutMs = DEFAULT_TIMEOUT_MS, ...options }) =>
    callWith(call, { ...options, timeoutMs }, { authorization: token && `Bearer ${token}` }),
  );
  return { client: (definition) => factory.create(definition, channel), close: () => channel.close() };
}
