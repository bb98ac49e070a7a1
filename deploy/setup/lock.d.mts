export function tryLock(path: string): { release(): void } | { holderPid: number };
export function withLock<Result>(path: string, work: () => Promise<Result>, signal?: AbortSignal): Promise<Result>;
