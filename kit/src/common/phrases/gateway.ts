export const GATEWAY = {} as const;
