import { numberSetting, serviceSettings, textSetting } from '@nythronix/kit/client/settings';
import { z } from 'zod';
import { MYSQL_ENGINES } from './stores/privateMysql.ts';

const portSetting = numberSetting.int('it must be a whole number').max(65_535, 'it must be at most 65535');

export const settingsSchema = z.object({
  NYX_DATA_DIR: textSetting.default('.nythronix').describe('The folder that holds all state.'),
  NYX_HOST: z
    .enum(['127.0.0.1', '0.0.0.0', '::'], 'it must be 127.0.0.1, 0.0.0.0 or ::, so that this machine can connect too')
    .default('127.0.0.1')
    .describe('Where the two public ports listen. 0.0.0.0 or :: opens them to other machines.'),
  NYX_PORT: portSetting.default(8080).describe('The port of the cabinet.'),
  NYX_GRPC_PORT: portSetting.default(50_051).describe('The port for agents, workers and nyx.'),
  NYX_PUBLIC_URL: z
    .url({ protocol: /^https?$/, error: 'it must look like https://nythronix.example.com' })
    .optional()
    .describe('The address in links, install lines and the certificate. Unset: this machine.'),
  NYX_MYSQL_URL: serviceSettings.shape.NYX_MYSQL_URL.optional().describe(
    'An existing MySQL or MariaDB, as mysql://user:password@host:3306/database. Unset: a private one.',
  ),
  NYX_REDIS_URL: serviceSettings.shape.NYX_REDIS_URL.optional().describe(
    'An existing Redis, as redis://host:6379. Unset: a private one.',
  ),
  NYX_MYSQL_ENGINE: z
    .string()
    .toLowerCase()
    .pipe(z.enum(MYSQL_ENGINES))
    .optional()
    .describe('The private server of a new data folder: mariadb or mysql. Unset: whichever is at hand.'),
  NYX_ORGANIZATION_NAME: textSetting.default('My team').describe('The name of the first organization.'),
  NYX_OWNER_EMAIL: z
    .email('it must be an email address')
    .default('owner@example.com')
    .describe("The email with which the first organization's owner signs in. Read on the first start only."),
  NYX_METRICS_PORT: portSetting
    .max(65_529, 'it must be at most 65529')
    .optional()
    .describe('The first of seven loopback ports for Prometheus metrics, one for each process. Unset: none.'),
  NYX_LISTEN: textSetting
    .optional()
    .describe(
      'In a container, the internal address of its own service, for `health`, `provision` and `reset-password`.',
    ),
  NYX_MESH_SECRET: textSetting.optional().describe('In a container, goes with NYX_LISTEN. `start` makes its own.'),
});
export type Settings = z.infer<typeof settingsSchema>;
