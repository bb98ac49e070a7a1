export const IDENTITY = {} as const;
