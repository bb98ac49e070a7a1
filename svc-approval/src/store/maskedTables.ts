import {
  type MaskedTables,
  ENUM,
  labels,
  message,
  name,
  nextRevision,
  phrase,
  text,
} from '@nythronix/kit/service/store/maskedTables';
import { Approval, PolicyTuning } from '@nythronix/proto/approval';

export const maskedTables: MaskedTables = {
  approval_decisions: {
    key: ['approval_id', 'position'],
    columns: { comment: text, operator_name: text },
    exempt: { origin: ENUM, touch: 'A signature and a public key.' },
    scope: 'EXISTS (SELECT 1 FROM approval_approvals WHERE id = approval_id AND organization_id = ?)',
  },
  approval_approvals: {
    index: 'organization_id',
    columns: { plan: message(Approval), restated: message(Approval), withdrawal_reason: phrase },
    exempt: { state: ENUM, slot: 'Ids and numbers.' },
    rowsAtOnce: 100,
  },
  approval_edited_machines: { columns: { name, labels } },
  approval_touch_rules: {
    key: ['organization_id'],
    exempt: { rule: 'A change to it takes a touch, and a masking takes none.', sign_counts: 'Ids and numbers.' },
  },
  approval_policies: {
    key: ['organization_id'],
    // A mask in a secret path would loosen the policy, which takes a touch while the touch rule is on.
    scope: `organization_id = ? AND NOT EXISTS (SELECT 1 FROM approval_touch_rules r
      WHERE r.organization_id = approval_policies.organization_id AND LENGTH(r.rule) > 0)`,
    columns: { tuning: message(PolicyTuning) },
    derived: { revision: nextRevision },
  },
};
