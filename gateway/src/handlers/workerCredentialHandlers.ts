import type { Caller } from '@nythronix/kit/service/serve';
import type { WorkerCredentialServiceImplementation } from '@nythronix/proto/identity';
import type { Identity } from '../domain/identity.ts';

export function workerCredentialHandlers({
  workerCredentials,
}: Identity): WorkerCredentialServiceImplementation<Caller> {
  return { issueWorkerCredential: (request) => workerCredentials.issue(request) };
}
