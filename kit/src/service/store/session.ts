import type { EntityManager } from 'typeorm';

/** Where a store function runs its statements: the database itself, or a transaction. Only `store/` looks inside. */
export interface Session {
  readonly manager: EntityManager;
}
