// Breaks an invariant on purpose, from inside the database, to show that the checker notices.
import type { World } from './world.ts';

export const SABOTAGES = {
  /** A token's use is never recorded. */
  async 'single-use'({ mesh }: World): Promise<void> {
    await mesh.sql(
      'CREATE TRIGGER never_spent BEFORE UPDATE ON approval_grants FOR EACH ROW SET NEW.execution_id = NULL',
    );
  },
  /** An event that svc-audit misses is never sent again. */
  async outbox({ mesh }: World): Promise<void> {
    await mesh.sql("CREATE TRIGGER never_due BEFORE INSERT ON exec_outbox FOR EACH ROW SET NEW.due_at = '2999-01-01'");
    for (const name of ['svc-audit', 'svc-audit-2']) await mesh.kill(name);
  },
};
export type Sabotage = keyof typeof SABOTAGES;

/** Brings back what a sabotage stopped. What it lost stays lost. */
export async function restartStopped({ mesh }: World): Promise<void> {
  const stopped = ['svc-audit', 'svc-audit-2'].filter((name) => mesh.process(name).pid === undefined);
  await Promise.all(stopped.map((name) => mesh.restart(name)));
}
