import { EnvHttpProxyAgent, setGlobalDispatcher } from 'undici';
import { SettingsError } from './settings.ts';

/** Makes `fetch` follow HTTPS_PROXY, HTTP_PROXY and NO_PROXY, which Node's own ignores. Loopback stays direct. */
export function fetchThroughProxy(env: NodeJS.ProcessEnv): void {
  const valueOf = (name: string): string => (env[name.toLowerCase()] || env[name] || '').trim();
  const urlOf = (name: string): string => {
    const url = valueOf(name).replace(/^(?!$|\w+:\/\/)/, 'http://');
    if (!url || (/^https?:/.test(url) && URL.canParse(url))) return url;
    throw new SettingsError(`${name}: it must look like http://proxy.example.com:3128`);
  };
  const noProxy = valueOf('NO_PROXY');
  if (noProxy === '*') return;
  setGlobalDispatcher(
    new EnvHttpProxyAgent({
      httpsProxy: urlOf('HTTPS_PROXY'),
      httpProxy: urlOf('HTTP_PROXY'),
      noProxy: `localhost,127.0.0.1,[::1],${noProxy}`,
    }),
  );
}
