import { type ChannelOptions, experimental } from '@grpc/grpc-js';

const SCHEME = 'polled-dns';
/** How often callers look up a service's replicas. */
export const RESOLVE_INTERVAL_MS = 2000;

/** grpc-js looks a name up again only when a connection breaks, so by itself it never finds an added replica. */
class PolledDnsResolver implements experimental.Resolver {
  private readonly dns: experimental.Resolver;
  private timer: NodeJS.Timeout | undefined;

  constructor(target: experimental.GrpcUri, listener: experimental.ResolverListener, options: ChannelOptions) {
    this.dns = experimental.createResolver({ ...target, scheme: 'dns' }, listener, {
      ...options,
      'grpc.dns_min_time_between_resolutions_ms': RESOLVE_INTERVAL_MS / 2,
      // Spares a query for TXT records with each look-up.
      'grpc.service_config_disable_resolution': 1,
    });
  }

  static getDefaultAuthority({ path }: experimental.GrpcUri): string {
    return path;
  }

  updateResolution(): void {
    this.timer ??= setInterval(() => this.dns.updateResolution(), RESOLVE_INTERVAL_MS).unref();
    this.dns.updateResolution();
  }

  /** An idle channel calls this too, and `updateResolution` when it is next used. */
  destroy(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.dns.destroy();
  }
}

experimental.registerResolver(SCHEME, PolledDnsResolver);

/** A gRPC target that follows the addresses of its name. A socket or a list of addresses stays as it is. */
export function withPolledDns(address: string): string {
  return /^(unix|ipv4|ipv6):/.test(address) ? address : `${SCHEME}:${address.replace(/^dns:\/*/, '')}`;
}
