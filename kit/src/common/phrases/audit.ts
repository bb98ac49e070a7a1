export const AUDIT = {
  'audit.bad_checkpoint': "The checkpoint was edited, or is another organization's or another server's.",
} as const;
