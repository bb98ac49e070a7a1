import { EnvHttpProxyAgent, setGlobalDispatcher } from 'undici';
import { proxySettingsOf } from './proxySettings.ts';

/** Makes `fetch` follow HTTPS_PROXY, HTTP_PROXY and NO_PROXY, which Node's own ignores. Loopback stays direct. */
export function fetchThroughProxy(env: NodeJS.ProcessEnv): void {
  const proxy = proxySettingsOf(env);
  if (proxy) setGlobalDispatcher(new EnvHttpProxyAgent(proxy));
}
