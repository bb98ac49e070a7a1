import type { Caller } from '@nythronix/kit/service/serve';
import type { DiagnosisServiceImplementation } from '@nythronix/proto/chat';
import type { Domain } from './domain.ts';

export function diagnosisHandlers({ storeChecks, modelChecks }: Domain): DiagnosisServiceImplementation<Caller> {
  return {
    checkStores() {
      return storeChecks.check();
    },
    async checkModel({ worker }, { principal, signal }) {
      return { failure: await modelChecks.check(principal.organizationId, worker, signal) };
    },
    watchModelChecks(_request, { principal, signal }) {
      return modelChecks.watch(principal, signal);
    },
    async finishModelCheck(request, { principal }) {
      await modelChecks.finish(principal, request);
      return {};
    },
  };
}
