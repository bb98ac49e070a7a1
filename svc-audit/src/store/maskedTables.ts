import { MASKED_ACTION } from '@nythronix/kit/client/auditChain';
import { maskText } from '@nythronix/kit/common/maskText';
import { type ColumnMask, ENUM, type MaskedTables } from '@nythronix/kit/service/store/maskedTables';
import { detailsIn } from './events.ts';

const details: ColumnMask = (stored, masking) => {
  const entries = Object.entries(detailsIn(stored as string));
  const masked = entries.map(([name, value]) => [name, maskText(value, masking)] as const);
  return masked.some(([, value], at) => value !== entries[at]?.[1])
    ? JSON.stringify(Object.fromEntries(masked))
    : stored;
};

export const maskedTables: MaskedTables = {
  audit_events: {
    key: ['sequence'],
    index: 'PRIMARY',
    scope: `organization_id = ? AND action <> '${MASKED_ACTION}'`,
    columns: { details },
    exempt: {
      actor_name: "The event's hash covers it, so that nobody can change who acted.",
      action: ENUM,
      actor_kind: ENUM,
      previous_hash: 'A digest.',
    },
    rowsAtOnce: 200,
  },
  audit_heads: { exempt: { hash: 'A digest.' } },
};
