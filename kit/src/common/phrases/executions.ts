export const EXECUTIONS = {} as const;
