export const ACCESS = {
  'request.invalid/machine_or_selector': 'Give a machine or a selector, not both.',
  'account.ambiguous': 'Several accounts have the email {email}. Give the id of one in its place: {accounts}.',
  'auth.invalid/deactivated': 'You were deactivated in {organization}. Ask an admin there.',
  'auth.wrong_password/invited':
    'This email has an account already, and that is not its password. If it is not yours, make a separate account.',
} as const;
