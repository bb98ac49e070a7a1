import { withMysql } from '@nythronix/deploy/stores/mysqlConnection';
import { eventually } from '@nythronix/e2e/eventually';
import type { TestMesh } from '@nythronix/e2e/TestMesh';

/** Holds a dispatch between the storing of its execution and the spending of its token, while something else is done. */
export function whileHeld<Result>(
  mesh: TestMesh,
  card: { id: string },
  dispatch: () => Promise<Result>,
  meanwhile: () => Promise<unknown>,
): Promise<Result> {
  return withMysql(mesh.layout.stores.mysqlUrl, async (mysql) => {
    await mysql.beginTransaction();
    await mysql.query('SELECT 1 FROM approval_approvals WHERE id = ? FOR UPDATE', [card.id]);
    const dispatching = dispatch();
    await eventually(
      async () => (await mesh.sql(`SELECT 1 FROM exec_executions WHERE state LIKE '%PENDING'`)).length > 0,
    );
    await meanwhile();
    await mysql.commit();
    return dispatching;
  });
}
