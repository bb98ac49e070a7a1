export function processIdentity(pid: number): string | undefined;
export function pidOf(identity: string): number;
export function isAlive(identity: string): boolean;
