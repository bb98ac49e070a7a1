export const INTEGRATIONS = {} as const;
