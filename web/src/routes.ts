/** The cabinet is a static export, so ids go in the query. */
export const routes = {
  channel: (channelId: string, sequence?: number) => `/?channel=${channelId}${sequence ? `&at=${sequence}` : ''}`,
  channelAtTime: (channelId: string, time: Date) => `/?channel=${channelId}&time=${time.getTime()}`,
  approval: (approvalId: string) => `/approvals/?id=${approvalId}`,
  worker: (workerId: string) => `/workers/?id=${workerId}`,
  machine: (machineId: string) => `/machines/?id=${machineId}`,
};
