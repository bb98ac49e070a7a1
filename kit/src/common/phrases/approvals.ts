export const APPROVALS = {} as const;
