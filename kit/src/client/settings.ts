import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { messageOf } from '../common/errors.ts';

export class SettingsError extends Error {}

export const textSetting = z.string({ error: 'it is not set' });
export const numberSetting = z.coerce.number({ error: 'it must be a number' }).positive();
export const switchSetting = z.stringbool({ error: 'it must be true or false' }).default(false);
export const listSetting = z.string().transform((list) => list.split(/[\s,]+/).filter(Boolean));
export const pathsSetting = z
  .string()
  .transform((paths) => paths.split(':').filter(Boolean))
  .default([]);

/** What every process reads. */
export const processSettings = z.object({
  NYX_LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['debug', 'info', 'warn', 'error']))
    .default('info')
    .describe('The least level that is logged: debug, info, warn or error.'),
  NYX_METRICS_LISTEN: textSetting
    .regex(/:\d+$/, 'it must be host:port')
    .optional()
    .describe('Where Prometheus metrics are served, as host:port. Unset: nowhere.'),
});

/** What the five services and the gateway read. */
export const serviceSettings = processSettings.extend({
  NYX_LISTEN: textSetting.describe('Where its internal gRPC server listens: host:port or unix:/path.'),
  NYX_MESH_SECRET: textSetting
    .min(32, 'it must be at least 32 characters')
    .describe('Signs principals, approval tokens and audit checkpoints. The same for the whole control plane.'),
  NYX_MYSQL_URL: textSetting
    .regex(/^mysql:\/\/.*\/\w+/, 'it must look like mysql://user:password@host:3306/database')
    .describe(
      'The database. Add ?socket=/path for a Unix socket, ?ssl=true for TLS, or ?ssl-ca=/path for a private CA.',
    ),
  NYX_MYSQL_DISK: textSetting
    .optional()
    .describe("A folder on the database's disk, to tell whether that is why it is down. npm start and Compose set it."),
  NYX_REDIS_URL: textSetting
    .regex(/^(rediss?|unix):\/\//, 'it must start with redis://, rediss:// or unix://')
    .describe('Redis, as redis://host:6379, unix:///path, or rediss://… for TLS. Add ?ssl-ca=/path for a private CA.'),
  NYX_REDIS_PREFIX: textSetting.default('nyx').describe('Keeps installations that share one Redis apart.'),
  NYX_CHAT_ADDRESS: textSetting.describe('The gRPC address of svc-chat. A name with several addresses is balanced.'),
  NYX_APPROVAL_ADDRESS: textSetting.describe('The gRPC address of svc-approval.'),
  NYX_EXEC_ADDRESS: textSetting.describe('The gRPC address of svc-exec.'),
  NYX_MEMORY_ADDRESS: textSetting.describe('The gRPC address of svc-memory.'),
  NYX_AUDIT_ADDRESS: textSetting.describe('The gRPC address of svc-audit.'),
});
export type ServiceSettings = z.infer<typeof serviceSettings>;

/** What a client of the gateway reads. */
export const clientSettings = processSettings.extend({
  NYX_SERVER: textSetting.describe("The gateway's gRPC address, as host:port."),
  NYX_CA: textSetting.optional().describe("The gateway's private CA, in PEM. Unset: the public ones."),
  NYX_PLAINTEXT: switchSetting.describe('Connect without TLS to an address that is not loopback.'),
});
export type ClientSettings = z.infer<typeof clientSettings>;

/** Reads each setting from its variable, or from the file that NAME_FILE names. A blank one counts as unset. */
export function readSettings<Schema extends z.ZodObject>(schema: Schema, env = process.env): z.infer<Schema> {
  const given = Object.keys(schema.shape).map((name) => [name, valueOf(name, env)?.trim() || undefined]);
  const parsed = schema.safeParse(Object.fromEntries(given));
  if (parsed.success) return parsed.data;
  throw new SettingsError(parsed.error.issues.map((issue) => `${issue.path.join('.')}: ${issue.message}`).join('; '));
}

function valueOf(name: string, env: NodeJS.ProcessEnv): string | undefined {
  const file = env[`${name}_FILE`];
  try {
    return env[name] || (file && readFileSync(file, 'utf8'));
  } catch (error) {
    throw new SettingsError(`${name}_FILE: ${messageOf(error)}`);
  }
}
