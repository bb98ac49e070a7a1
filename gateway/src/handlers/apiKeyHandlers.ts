import type { Caller } from '@nythronix/kit/service/serve';
import type { ApiKey, ApiKeyServiceImplementation } from '@nythronix/proto/identity';
import type { Identity } from '../domain/identity.ts';
import type { Credential } from '../store/credentials.ts';

export function apiKeyHandlers({ apiKeys }: Identity): ApiKeyServiceImplementation<Caller> {
  return {
    async createApiKey(request, { principal }) {
      const { credential, token } = await apiKeys.create(principal, request);
      return { apiKey: apiKeyOf(credential), token };
    },
    async listApiKeys(request, { principal }) {
      const { items, nextPageToken } = await apiKeys.list(principal, request);
      return { apiKeys: items.map(apiKeyOf), nextPageToken };
    },
    async revokeApiKey({ apiKeyId }, { principal }) {
      await apiKeys.revoke(principal, apiKeyId);
      return {};
    },
  };
}

function apiKeyOf({ id, subjectId, details, createdAt, expiresAt }: Credential<'apiKey'>): ApiKey {
  return { id, ...details, operatorId: subjectId, createTime: createdAt, expireTime: expiresAt };
}
