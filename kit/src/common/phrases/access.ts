export const ACCESS = {
  'request.invalid/machine_or_selector': 'Give a machine or a selector, not both.',
  'account.ambiguous': 'Several accounts have the email {email}. Give the id of one in its place: {accounts}.',
  'auth.invalid/deactivated': 'You were deactivated in {organization}. Ask an admin there.',
} as const;
