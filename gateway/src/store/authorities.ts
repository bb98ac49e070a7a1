import { columns } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import { EntitySchema } from 'typeorm';

export interface StoredAuthority {
  /** In PEM. */
  certificate: string;
  sealedKey: string;
}

const NAME = 'grpc';

export const authorityEntity = new EntitySchema<StoredAuthority & { name: string }>({
  name: 'identity_authorities',
  columns: { name: columns.key, certificate: columns.text, sealedKey: columns.text },
});

export function findAuthority({ manager }: Session): Promise<StoredAuthority | null> {
  return manager.findOneBy(authorityEntity, { name: NAME });
}

export async function insertAuthority({ manager }: Session, authority: StoredAuthority): Promise<StoredAuthority> {
  await manager.insert(authorityEntity, { ...authority, name: NAME });
  return authority;
}
