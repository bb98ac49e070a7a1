import type { Caller } from '@nythronix/kit/service/serve';
import type { HistoryServiceImplementation } from '@nythronix/proto/exec';
import type { Domain } from '../domain/domain.ts';

export function historyHandlers({ histories }: Domain): HistoryServiceImplementation<Caller> {
  return {
    getHistory: (request, { principal, signal }) => histories.history(principal, request, signal),
    getMetrics: (request, { principal, signal }) => histories.metrics(principal, request, signal),
  };
}
