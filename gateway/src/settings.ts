import { isIPv6 } from 'node:net';
import { isLoopback } from '@nythronix/kit/client/gatewayClient';
import {
  listSetting,
  numberSetting,
  serviceSettings,
  SettingsError,
  switchSetting,
  textSetting,
} from '@nythronix/kit/client/settings';
import { z } from 'zod';

const portSetting = numberSetting.int().max(65_535);

export const certificateSettings = z.object({
  NYX_TLS_CERT: textSetting
    .optional()
    .describe('A public certificate chain for the gRPC port, in PEM. Unset: the private CA issues one.'),
  NYX_TLS_KEY: textSetting.optional().describe('The private key of NYX_TLS_CERT, in PEM.'),
  NYX_TLS_CABINET_CERT: textSetting
    .optional()
    .describe("A certificate chain for the cabinet, in PEM. It turns NYX_TLS_CABINET on. Unset: the gRPC port's."),
  NYX_TLS_CABINET_KEY: textSetting.optional().describe('The private key of NYX_TLS_CABINET_CERT, in PEM.'),
});

export const settingsSchema = serviceSettings.extend({
  NYX_HOST: textSetting.default('127.0.0.1').describe('The interface on which both public ports listen.'),
  NYX_PORT: portSetting.default(8080).describe('The HTTP port: the cabinet, gRPC-Web and the installer.'),
  NYX_GRPC_PORT: portSetting.default(8443).describe('The gRPC port: TLS for all, and plain text from loopback.'),
  NYX_PUBLIC_URL: z
    .url({ protocol: /^https?$/, error: 'it must look like https://nythronix.example.com' })
    .transform((url) => new URL(url).origin)
    .optional()
    .describe('Where people open the cabinet. Links and cookies are made for it. Unset: NYX_HOST and NYX_PORT.'),
  NYX_PUBLIC_GRPC_ADDRESS: textSetting
    .regex(/^([\w.-]+|\[[\da-f:]+\]):\d+$/i, 'it must be host:port')
    .optional()
    .describe('Where agents and the CLI connect, as host:port. Unset: the host of NYX_PUBLIC_URL and NYX_GRPC_PORT.'),
  NYX_MODE: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['self-hosted', 'saas']))
    .default('self-hosted')
    .describe('self-hosted: people are invited. saas: they also sign up and create organizations.'),
  NYX_SUPERVISOR_TOKEN: textSetting
    .min(24, 'it must be at least 24 characters')
    .optional()
    .describe("The supervisor's credential. Unset: no supervisor is let in."),
  NYX_WEB_DIR: textSetting.optional().describe("The cabinet's static export."),
  NYX_AGENT_DIST_DIR: textSetting.default('dist/agent').describe("The agent's bundle and its install script."),
  NYX_TLS_CABINET: switchSetting.describe(
    'Serve the cabinet by HTTPS on NYX_PORT. It needs an https:// NYX_PUBLIC_URL.',
  ),
  NYX_ALLOW_HTTP: switchSetting.describe(
    'Serve the cabinet by plain HTTP beyond loopback. Passwords then travel in clear.',
  ),
  ...certificateSettings.shape,
  NYX_TLS_NAMES: listSetting
    .default([])
    .describe("More host names or addresses for the private CA's server certificate, separated by commas."),
  NYX_TLS_AT_PROXY: switchSetting.describe(
    "A proxy in front of the gRPC port shows its own certificate, so codes don't pin the private CA.",
  ),
  NYX_ALLOW_PLAINTEXT: switchSetting.describe('Accept gRPC without TLS from beyond loopback.'),
  NYX_TRUSTED_PROXIES: listSetting
    .default(['loopback'])
    .describe('The addresses or subnets whose X-Forwarded-For is believed, separated by commas.'),
  NYX_SESSION_TTL_DAYS: numberSetting.max(365).default(30).describe('How long a sign-in by password lasts.'),
  NYX_OIDC_SESSION_HOURS: numberSetting
    .max(365 * 24)
    .default(12)
    .describe("How long a single sign-on lasts. A person's groups are read again at the next one."),
  NYX_OIDC_ALLOWED_HOSTS: listSetting
    .default([])
    .describe('Identity providers that may be on a private network or on plain HTTP: host names, separated by commas.'),
  NYX_SIGN_IN_ATTEMPTS: numberSetting
    .int()
    .default(10)
    .describe(
      'Wrong passwords allowed in 15 minutes for one email from one address. Either alone gets ten times that.',
    ),
  NYX_CREDENTIAL_CALLS_PER_SEC: numberSetting
    .default(500)
    .describe('Calls a second for one credential at one gateway, averaged over 10 seconds.'),
  NYX_ORGANIZATION_CALLS_PER_SEC: numberSetting
    .default(1000)
    .describe('The same for one organization. Its operators, keys, workers and agents each get this much.'),
  NYX_CREDENTIAL_OPEN_CALLS: numberSetting
    .int()
    .default(1000)
    .describe(
      'Calls and streams that one credential may have open at one gateway. An organization gets five times that.',
    ),
});

export type GivenSettings = z.infer<typeof settingsSchema>;
export type Settings = GivenSettings & { NYX_PUBLIC_URL: string; NYX_PUBLIC_GRPC_ADDRESS: string };

export function withPublicAddresses(given: GivenSettings): Settings {
  const host = ['0.0.0.0', '::'].includes(given.NYX_HOST) ? 'localhost' : given.NYX_HOST;
  const url = new URL(given.NYX_PUBLIC_URL ?? `http://${isIPv6(host) ? `[${host}]` : host}:${given.NYX_PORT}`);
  const hasTls = given.NYX_TLS_CABINET || Boolean(given.NYX_TLS_CABINET_CERT ?? given.NYX_TLS_CABINET_KEY);
  if (hasTls && url.protocol !== 'https:') {
    throw new SettingsError(
      `NYX_PUBLIC_URL: the cabinet is served by HTTPS, so it must look like https://nythronix.example.com:${given.NYX_PORT}`,
    );
  }
  if (url.protocol === 'http:' && !isLoopback(url.host) && !given.NYX_ALLOW_HTTP) {
    throw new SettingsError(
      `NYX_PUBLIC_URL: at ${url.origin} passwords would cross the network in clear. Make it https://, with ` +
        'NYX_TLS_CABINET=true or a proxy in front. To keep plain HTTP, set NYX_ALLOW_HTTP=true.',
    );
  }
  return {
    ...given,
    NYX_TLS_CABINET: hasTls,
    NYX_PUBLIC_URL: url.origin,
    NYX_PUBLIC_GRPC_ADDRESS: given.NYX_PUBLIC_GRPC_ADDRESS ?? `${url.hostname}:${given.NYX_GRPC_PORT}`,
  };
}
