import type { Caller } from '@nythronix/kit/service/serve';
import type { Database } from '@nythronix/kit/service/store/database';
import type { AccessReviewServiceImplementation } from '@nythronix/proto/identity';
import { reviewAccess } from '../domain/reviewAccess.ts';

export function accessReviewHandlers(database: Database): AccessReviewServiceImplementation<Caller> {
  return {
    async reviewAccess(_request, { principal }) {
      return { holders: await reviewAccess(database, principal.organizationId) };
    },
  };
}
