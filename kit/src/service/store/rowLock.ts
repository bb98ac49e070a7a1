/** The `lock` option of a read that holds its rows until the transaction ends. */
export const FOR_UPDATE = { mode: 'pessimistic_write' } as const;
