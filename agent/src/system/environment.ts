import { SYSTEM_PATH } from '@nythronix/policy/systemPath';
import type { Account } from './account.ts';

/** All that a command finds in its environment. Nothing comes from the agent's own. */
export function environmentOf({ name, home }: Account): Record<string, string> {
  return { PATH: SYSTEM_PATH, HOME: home, USER: name, LOGNAME: name, LANG: 'C.UTF-8', TERM: 'dumb', PAGER: 'cat' };
}
