/** The cabinet is a static export, so ids go in the query. */
export const routes = {
  channel: (channelId: string, sequence?: number) => `/?channel=${channelId}${sequence ? `&at=${sequence}` : ''}`,
  channelAtTime: (channelId: string, time: Date, subjectId = '') =>
    `/?${new URLSearchParams({ channel: channelId, time: String(time.getTime()), subject: subjectId })}`,
  approval: (approvalId: string) => `/approvals/?id=${approvalId}`,
  worker: (workerId: string) => `/workers/?id=${workerId}`,
  auditEvents: (filter: Record<string, string>) => `/audit/?${new URLSearchParams(filter)}`,
  settings: (tab: string) => `/settings/?tab=${tab}`,
  machine: (machineId: string) => `/machines/?id=${machineId}`,
};
