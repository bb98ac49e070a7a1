export const EDITS = {
  'record.changed': 'Someone changed {fields} since you read it, so nothing was saved. Look at the new value first.',
  'request.invalid/edit_field': 'This update cannot change {field}. It can change {fields}.',
  'request.invalid/edit_value': 'The edit names {field}, but the request gives no value for it.',
  'request.invalid/edit_expected': 'The expected value of {field} must be JSON, and the edit must name that field.',
  'request.invalid/nothing_to_change': 'Give settings, name or archived.',
  'auth.forbidden/limits_of_worker': "Only an admin changes a worker's machines or its daily cap. Ask one.",
  'sso.invalid/incomplete': 'Single sign-on is not set up yet. Give the issuer and the client ID too.',
  'worker.archived': '{worker} is archived. Restore it under Workers first.',
} as const;
