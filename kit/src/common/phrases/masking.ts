export const MASKING = {
  'request.invalid/secret_is_mask': 'That is the mask itself. Give the text that it should hide.',
} as const;
