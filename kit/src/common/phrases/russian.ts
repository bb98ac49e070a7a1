// Only the cabinet and what writes to chats import this, so that the agent and the CLI do not carry it.
import type { Translation } from '@nythronix/policy/phrase';
import type { ENGLISH } from './english.ts';
import { POLICY_RU } from './policy.ru.ts';
import { ACCESS_RU } from './access.ru.ts';
import { APPROVALS_RU } from './approvals.ru.ts';
import { AUDIT_RU } from './audit.ru.ts';
import { CHAT_RU } from './chat.ru.ts';
import { CHAT_POSTS_RU } from './chatPosts.ru.ts';
import { EDITS_RU } from './edits.ru.ts';
import { EVIDENCE_RU } from './evidence.ru.ts';
import { EXECUTIONS_RU } from './executions.ru.ts';
import { GATEWAY_RU } from './gateway.ru.ts';
import { HISTORY_RU } from './history.ru.ts';
import { IDENTITY_RU } from './identity.ru.ts';
import { IMPACT_RU } from './impact.ru.ts';
import { INTEGRATIONS_RU } from './integrations.ru.ts';
import { MASKING_RU } from './masking.ru.ts';
import { MEMORY_RU } from './memory.ru.ts';
import { merged } from './merged.ts';
import { MESSENGERS_RU } from './messengers.ru.ts';
import { NOTICES_RU } from './notices.ru.ts';
import { PASSKEYS_RU } from './passkeys.ru.ts';
import { PLAN_FILES_RU } from './planFiles.ru.ts';
import { PLANS_RU } from './plans.ru.ts';
import { PROBES_RU } from './probes.ru.ts';
import { REQUESTS_RU } from './requests.ru.ts';
import { THREADS_RU } from './threads.ru.ts';
import { WORKERS_RU } from './workers.ru.ts';

export const RUSSIAN: Translation<typeof ENGLISH> = merged(
  POLICY_RU,
  ACCESS_RU,
  APPROVALS_RU,
  AUDIT_RU,
  CHAT_RU,
  CHAT_POSTS_RU,
  EDITS_RU,
  EVIDENCE_RU,
  EXECUTIONS_RU,
  GATEWAY_RU,
  HISTORY_RU,
  IDENTITY_RU,
  IMPACT_RU,
  INTEGRATIONS_RU,
  MASKING_RU,
  MEMORY_RU,
  MESSENGERS_RU,
  NOTICES_RU,
  PROBES_RU,
  PASSKEYS_RU,
  PLAN_FILES_RU,
  PLANS_RU,
  REQUESTS_RU,
  THREADS_RU,
  WORKERS_RU,
);
