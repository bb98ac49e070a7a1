import type { Alert } from '@nythronix/proto/chat';
import { createContext, useContext } from 'react';

/** The open thread's alerts as they stand now. A repeat makes no entry in the log, so only these have its count. */
export const AlertsNow = createContext<Alert[]>([]);

export function useRepeatCount({ id, repeatCount }: Alert): number {
  return Math.max(repeatCount, useContext(AlertsNow).find((alert) => alert.id === id)?.repeatCount ?? 0);
}
