export const ACCESS = {
  'request.invalid/machine_or_selector': 'Give a machine or a selector, not both.',
} as const;
