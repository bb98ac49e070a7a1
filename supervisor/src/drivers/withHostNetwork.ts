import { readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { proxySettingsOf } from '@nythronix/kit/client/proxySettings';
import { SettingsError } from '@nythronix/kit/client/settings';
import { messageOf } from '@nythronix/kit/common/errors';
import type { ContainerTemplate } from './driver.ts';

/** The name under which a container reaches the machine that it runs on. */
export const ENGINE_HOST = 'host.docker.internal';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
/** Linux allows one variable 128 KiB. */
const MAX_AUTHORITY_BYTES = 120 * 2 ** 10;
/** Node takes extra CAs only from a file, before it starts, and a container has none of the supervisor's files. */
const WRITE_AUTHORITIES =
  'export NODE_EXTRA_CA_CERTS=`mktemp` && printenv EXTRA_CA > "$NODE_EXTRA_CA_CERTS" && unset EXTRA_CA && exec "$@"';

/** Gives a container the proxy and the extra CAs of the supervisor's environment, as a child process would have them. */
export function withHostNetwork(template: ContainerTemplate, env: NodeJS.ProcessEnv): ContainerTemplate {
  const authorities = extraAuthorities(env['NODE_EXTRA_CA_CERTS']);
  return {
    ...template,
    command: authorities ? ['sh', '-c', WRITE_AUTHORITIES, 'sh', ...template.command] : template.command,
    env: { ...template.env, ...proxyVariables(template, env), ...(authorities && { EXTRA_CA: authorities }) },
  };
}

/** In both cases, because the programs behind MCP servers differ in which they read. */
function proxyVariables(template: ContainerTemplate, env: NodeJS.ProcessEnv): Record<string, string> {
  const proxy = proxySettingsOf(env);
  if (!proxy) return {};
  const gatewayHost = template.env['NYX_SERVER']?.replace(/:\d+$/, '');
  const variables = {
    HTTPS_PROXY: proxy.httpsProxy,
    HTTP_PROXY: proxy.httpProxy,
    NO_PROXY: [proxy.noProxy, gatewayHost, ENGINE_HOST].join(','),
  };
  const given = Object.entries(variables).filter(([, value]) => value);
  return Object.fromEntries(given.flatMap(([name, value]) => [name, name.toLowerCase()].map((key) => [key, value])));
}

/** People often name the system's whole bundle. Without the CAs that Node has anyway, it fits in a variable. */
function extraAuthorities(file: string | undefined): string {
  if (!file) return '';
  const bare = (pem: string): string => pem.replace(/\s/g, '');
  const known = new Set(rootCertificates.map(bare));
  const found = read(file).match(CERTIFICATE) ?? [];
  const extra = found.filter((pem) => !known.has(bare(pem))).join('\n');
  if (extra.length <= MAX_AUTHORITY_BYTES) return extra;
  throw new SettingsError(`NODE_EXTRA_CA_CERTS: ${file} has over 120 KiB of CAs that are not public. List fewer.`);
}

function read(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw new SettingsError(`NODE_EXTRA_CA_CERTS: ${messageOf(error)}`);
  }
}
