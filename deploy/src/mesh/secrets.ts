import { randomBytes } from 'node:crypto';
import { z } from 'zod';

export const secretsSchema = z.object({ meshSecret: z.string().min(32), supervisorToken: z.string().min(32) });
export type Secrets = z.infer<typeof secretsSchema>;

export function randomSecret(): string {
  return randomBytes(32).toString('hex');
}

export function generateSecrets(): Secrets {
  return { meshSecret: randomSecret(), supervisorToken: `nyxsup_${randomSecret()}` };
}
