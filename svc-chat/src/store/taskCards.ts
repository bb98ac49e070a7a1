import type { Session } from '@nythronix/kit/service/store/session';
import { recordEntity } from './records.ts';

export function hasCard({ manager }: Session, organizationId: string, taskId: string): Promise<boolean> {
  return manager.existsBy(recordEntity, { organizationId, taskId, kind: 'card' });
}
