export const MEMORY = {} as const;
