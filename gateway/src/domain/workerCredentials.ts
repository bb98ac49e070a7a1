import type { Database } from '@nythronix/kit/service/store/database';
import type { MeshClient } from '@nythronix/kit/service/mesh';
import type { ChatInternalServiceDefinition } from '@nythronix/proto/chat';
import type { IssueWorkerCredentialRequest, IssueWorkerCredentialResponse } from '@nythronix/proto/identity';
import { liveCredentials, NEVER, revokeCredentials } from '../store/credentials.ts';
import type { Credentials } from './credentials.ts';

export class WorkerCredentials {
  private readonly database: Database;
  private readonly credentials: Credentials;
  private readonly chat: MeshClient<ChatInternalServiceDefinition>;

  constructor(database: Database, credentials: Credentials, chat: MeshClient<ChatInternalServiceDefinition>) {
    this.database = database;
    this.credentials = credentials;
    this.chat = chat;
  }

  /** svc-chat decides who gets the new epoch. The credentials of earlier ones end here. */
  async issue({
    organizationId,
    workerId,
    currentEpoch,
  }: IssueWorkerCredentialRequest): Promise<IssueWorkerCredentialResponse> {
    const { worker } = await this.chat.beginEpoch({ workerId, currentEpoch }, { organizationId });
    if (!worker) throw new Error('BeginEpoch returned no worker.');
    const { id: subjectId, name, epoch } = worker;

    return this.database.transaction(async (tx) => {
      for (const { id, details } of await liveCredentials(tx, {
        kinds: ['worker'],
        organizationId,
        subjectId,
      })) {
        if (details.epoch < epoch) await revokeCredentials(tx, { kinds: ['worker'], id });
      }
      const draft = { kind: 'worker', organizationId, subjectId, details: { name, epoch }, expiresAt: NEVER } as const;
      return { credential: (await this.credentials.issue(tx, draft)).token, epoch };
    });
  }
}
