import { postmortemMarkdown } from '@nythronix/kit/common/postmortemMarkdown';
import type { Caller } from '@nythronix/kit/service/serve';
import type { PostmortemServiceImplementation } from '@nythronix/proto/chat';
import { askForDraft, readPostmortem } from '../domain/postmortems/postmortems.ts';
import type { Domain } from './domain.ts';

export function postmortemHandlers({ database }: Domain): PostmortemServiceImplementation<Caller> {
  return {
    async getPostmortem({ threadId }, { principal }) {
      const postmortem = await readPostmortem(database, principal.organizationId, threadId);
      return { postmortem, markdown: postmortemMarkdown(postmortem) };
    },
    async draftPostmortem(request, { principal }) {
      await askForDraft(database, principal, request);
      return {};
    },
  };
}
