import type { Caller } from '@nythronix/kit/service/serve';
import type { AgentServiceImplementation } from '@nythronix/proto/exec';
import type { Domain } from '../domain/domain.ts';

export function agentHandlers({ agentStreams }: Domain): AgentServiceImplementation<Caller> {
  return {
    connect: (requests, { principal, signal }) => agentStreams.hold(principal, requests, signal),
    ping: () => Promise.resolve({}),
  };
}
