import { IMPACT } from '@nythronix/policy/impact/sentences';
import { PROBE_REASONS } from '@nythronix/policy/probes/reasons';
import { REASONS } from '@nythronix/policy/reasons';
import { ACCESS } from './access.ts';
import { APPROVALS } from './approvals.ts';
import { AUDIT } from './audit.ts';
import { CHAT } from './chat.ts';
import { CHAT_POSTS } from './chatPosts.ts';
import { EDITS } from './edits.ts';
import { EVIDENCE } from './evidence.ts';
import { EXECUTIONS } from './executions.ts';
import { GATEWAY } from './gateway.ts';
import { HISTORY } from './history.ts';
import { IDENTITY } from './identity.ts';
import { INTEGRATIONS } from './integrations.ts';
import { MASKING } from './masking.ts';
import { MEMORY } from './memory.ts';
import { merged } from './merged.ts';
import { MESSENGERS } from './messengers.ts';
import { NOTICES } from './notices.ts';
import { PASSKEYS } from './passkeys.ts';
import { PLAN_FILES } from './planFiles.ts';
import { PLANS } from './plans.ts';
import { REQUESTS } from './requests.ts';
import { THREADS } from './threads.ts';
import { WORKERS } from './workers.ts';

export const ENGLISH = merged(
  REASONS,
  PROBE_REASONS,
  ACCESS,
  APPROVALS,
  AUDIT,
  CHAT,
  CHAT_POSTS,
  EDITS,
  EVIDENCE,
  EXECUTIONS,
  GATEWAY,
  HISTORY,
  IDENTITY,
  IMPACT,
  INTEGRATIONS,
  MASKING,
  MEMORY,
  MESSENGERS,
  NOTICES,
  PASSKEYS,
  PLAN_FILES,
  PLANS,
  REQUESTS,
  THREADS,
  WORKERS,
);
