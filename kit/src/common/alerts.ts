import type { Alert } from '@nythronix/proto/chat';

const HOST_LABELS = ['host', 'hostname', 'machine', 'nodename', 'node', 'instance'];
const CRITICAL = /^(crit|critical|fatal|emergency|disaster|page|p1|sev[ -]?[01])$/i;

/** The machine that an alert's labels name, without an exporter's port. Empty if they name none. */
export function hostOf({ labels }: Pick<Alert, 'labels'>): string {
  const byKey = new Map(Object.entries(labels).map(([key, value]) => [key.toLowerCase(), value]));
  const host = HOST_LABELS.map((key) => byKey.get(key)).find(Boolean) ?? '';
  return host.replace(/^([^:]+|\[.+\]):\d+$/, '$1');
}

export function isCritical({ severity }: Pick<Alert, 'severity'>): boolean {
  return CRITICAL.test(severity);
}
