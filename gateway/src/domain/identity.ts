import type { ApiKeys } from './apiKeys.ts';
import type { Enrolments } from './enrolments.ts';
import type { Invitations } from './invitations.ts';
import type { LoginCodes } from './loginCodes.ts';
import type { Operators } from './operators.ts';
import type { Organizations } from './organizations.ts';
import type { PasswordResets } from './passwordResets.ts';
import type { Sessions } from './sessions.ts';
import type { WorkerCredentials } from './workerCredentials.ts';

/** The domain, as handlers see it. */
export interface Identity {
  sessions: Sessions;
  loginCodes: LoginCodes;
  organizations: Organizations;
  operators: Operators;
  invitations: Invitations;
  resets: PasswordResets;
  apiKeys: ApiKeys;
  enrolments: Enrolments;
  workerCredentials: WorkerCredentials;
}
