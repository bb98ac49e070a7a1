import { randomUUID } from 'node:crypto';
import { rejectionOf } from '@nythronix/e2e/rejectionOf';
import type { TestOperator } from '@nythronix/e2e/TestOperator';
import type { GatewayConnection } from '@nythronix/kit/client/gatewayClient';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { ApiKeyServiceDefinition } from '@nythronix/proto/identity';

export const ALL_SCOPES = ['read', 'chat', 'exec', 'audit', 'manage'];

export async function codeOf(call: Promise<unknown>): Promise<string> {
  return (await rejectionOf(call)).code;
}

export async function createKey(maker: TestOperator, scopes = ALL_SCOPES): Promise<{ id: string; token: string }> {
  const request = { requestId: randomUUID(), name: 'integration', scopes };
  const { apiKey, token } = await maker.client(ApiKeyServiceDefinition).createApiKey(request);
  return { id: apiKey!.id, token };
}

/** Follows the audit log. It returns once the first event has come, with the code that the stream will end with. */
export async function openStream(caller: Pick<GatewayConnection, 'client'>, signal?: AbortSignal) {
  const events = caller.client(AuditServiceDefinition).followEvents({}, { signal })[Symbol.asyncIterator]();
  await events.next();
  const drain = async (): Promise<void> => {
    while (!(await events.next()).done);
  };
  return {
    ending: drain().then(
      () => 'ended',
      (error: { code?: string }) => error.code,
    ),
  };
}
