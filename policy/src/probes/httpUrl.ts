export interface HttpUrl {
  scheme: string;
  /** As typed, with an IPv6 address in its brackets. */
  host: string;
  port: number;
  path: string;
  /** With its `?`, or empty. */
  query: string;
}

/** Narrower than any client's own parser, so that none can find another host or path in the same text. */
const URL_FORM = /^(?:(https?):\/\/)?([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?(\/[\w.~%/:,=+*@-]*)?(\?[^#\p{C}]*)?$/iu;
/** What a server may resolve to a path outside the one that it starts with. */
const AMBIGUOUS_PATH = /\/\.\.?(\/|$)|\/\/|%(2e|2f|5c|25|3b|[01].)/i;
const DEFAULT_PORTS: Record<string, number> = { http: 80, https: 443 };
const MAX_PORT = 65_535;

const STATUS_PATH = new RegExp(
  `^/(${[
    '(api/)?(v\\d+/)?(-/|_)?(health(z|y|[-_]?check)?|livez?|liveness|alive|readyz?|readiness|ping|up|status|metrics|version)',
    '(api/)?(v\\d+/)?(actuator/|q/)?healthz?(/(live|liveness|ready|readiness))?',
    '(nginx|stub|basic|server|fpm|php-fpm)[-_](status|ping)',
    'actuator/(metrics|prometheus|health/\\w+)',
    '_(cluster|cat)/health',
    '_cluster/stats|_cat/(nodes|indices|shards|allocation)',
    'v1/(sys/(health|seal-status)|status/(leader|peers))',
    'minio/health/(live|ready|cluster)',
  ].join('|')})?/?$`,
);

export function parseHttpUrl(text: string): HttpUrl | undefined {
  const [, typedScheme = 'http', host, typedPort, path = '/', query = ''] = URL_FORM.exec(text) ?? [];
  const scheme = typedScheme.toLowerCase();
  const port = Number(typedPort ?? DEFAULT_PORTS[scheme]);
  return host && port <= MAX_PORT && !AMBIGUOUS_PATH.test(path) ? { scheme, host, port, path, query } : undefined;
}

/** The host, with its port unless that is the scheme's own. */
export function authorityOf({ scheme, host, port }: HttpUrl): string {
  return port === DEFAULT_PORTS[scheme] ? host : `${host}:${port}`;
}

/** The root, or a conventional path for health, status or metrics. */
export function isStatusPath(path: string): boolean {
  return STATUS_PATH.test(path);
}
