import { columns, messageColumn } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import { IdentityProvider } from '@nythronix/proto/identity';
import { EntitySchema } from 'typeorm';

export interface StoredProvider {
  organizationId: string;
  settings: IdentityProvider;
  sealedClientSecret: string;
}

export const providerEntity = new EntitySchema<StoredProvider>({
  name: 'identity_providers',
  columns: { organizationId: columns.key, settings: messageColumn(IdentityProvider), sealedClientSecret: columns.text },
});

export function findProvider({ manager }: Session, organizationId: string): Promise<StoredProvider | null> {
  return manager.findOneBy(providerEntity, { organizationId });
}

/** Undefined if no organization has one, or several do. */
export async function onlyProvider({ manager }: Session): Promise<StoredProvider | undefined> {
  const providers = await manager.find(providerEntity, { take: 2 });
  return providers.length === 1 ? providers[0] : undefined;
}

export async function insertProvider({ manager }: Session, provider: StoredProvider): Promise<void> {
  await manager.insert(providerEntity, provider);
}

export async function deleteProvider({ manager }: Session, organizationId: string): Promise<void> {
  await manager.delete(providerEntity, { organizationId });
}
