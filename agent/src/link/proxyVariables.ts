import { SettingsError } from '@nythronix/kit/client/settings';

/** grpc-js reads only lower-case variables, in one strict form. This gives it the ones that curl would accept. */
export function proxyVariables(env: NodeJS.ProcessEnv, server: string): Record<string, string> {
  const proxy = (env['https_proxy'] || env['HTTPS_PROXY'])?.trim();
  if (!proxy) return { http_proxy: '' }; // It would fall back to that one, which is not meant for TLS.
  const url = proxy.includes('://') ? proxy : `http://${proxy}`;
  if (!/^http:/i.test(url) || !URL.canParse(url)) {
    throw new SettingsError('HTTPS_PROXY: it must look like http://proxy.example.com:3128');
  }
  const exempt = (env['no_proxy'] || env['NO_PROXY'] || '')
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((host) => (host === '*' ? server.replace(/:\d+$/, '') : host.replace(/^\*/, '')));
  return { https_proxy: url, no_proxy: exempt.join(',') };
}
