import { SettingsError } from './settings.ts';

/** An empty proxy means none. */
export interface ProxySettings {
  httpsProxy: string;
  httpProxy: string;
  /** Hosts that are reached directly, separated by commas. Loopback is always among them. */
  noProxy: string;
}

/** Reads HTTPS_PROXY, HTTP_PROXY and NO_PROXY, in either case. Undefined when nothing goes through a proxy. */
export function proxySettingsOf(env: NodeJS.ProcessEnv): ProxySettings | undefined {
  const valueOf = (name: string): string => (env[name.toLowerCase()] || env[name] || '').trim();
  const urlOf = (name: string): string => {
    const url = valueOf(name).replace(/^(?!$|\w+:\/\/)/, 'http://');
    if (!url || (/^https?:/.test(url) && URL.canParse(url))) return url;
    throw new SettingsError(`${name}: it must look like http://proxy.example.com:3128`);
  };
  const direct = valueOf('NO_PROXY')
    .split(/[\s,]+/)
    .filter(Boolean);
  if (direct.includes('*')) return undefined;
  const [httpsProxy, httpProxy] = [urlOf('HTTPS_PROXY'), urlOf('HTTP_PROXY')];
  if (!httpsProxy && !httpProxy) return undefined;
  return { httpsProxy, httpProxy, noProxy: ['localhost', '127.0.0.1', '[::1]', ...direct].join(',') };
}

/** The variables that tell a program how to reach the outside, and that a child therefore needs too. */
export function networkEnvironment(env: NodeJS.ProcessEnv): Record<string, string> {
  const isWanted = (name: string): boolean => /^(NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY)$/i.test(name);
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && isWanted(name) ? [[name, value]] : [])),
  );
}
