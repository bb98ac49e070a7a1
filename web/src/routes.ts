/** The cabinet is a static export, so ids go in the query. */
export const routes = {
  channel: (channelId: string, sequence?: number) => `/?channel=${channelId}${sequence ? `&at=${sequence}` : ''}`,
  thread: (channelId: string, threadId: string, sequence?: number) =>
    `/?channel=${channelId}&thread=${threadId}${sequence ? `&at=${sequence}` : ''}`,
  newThread: (channelId: string, sourceSequence: number) => `/?channel=${channelId}&from=${sourceSequence}`,
  channelAtTime: (channelId: string, time: Date, subjectId = '') =>
    `/?${new URLSearchParams({ channel: channelId, time: String(time.getTime()), subject: subjectId })}`,
  approval: (approvalId: string) => `/approvals/?id=${approvalId}`,
  worker: (workerId: string) => `/workers/?id=${workerId}`,
  auditEvents: (filter: Record<string, string>) => `/audit/?${new URLSearchParams(filter)}`,
  settings: (tab: string) => `/settings/?tab=${tab}`,
  machine: (machineId: string) => `/machines/?id=${machineId}`,
};
