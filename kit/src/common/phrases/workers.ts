export const WORKERS = {} as const;
