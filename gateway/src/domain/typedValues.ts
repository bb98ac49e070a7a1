import { invalid, phraseOf } from '@nythronix/kit/common/errors';
import { parseCategories } from '@nythronix/policy/categories';
import { z } from 'zod';

const SCOPES = ['read', 'chat', 'exec', 'audit', 'manage'];
const emailAddress = z.email({ pattern: z.regexes.unicodeEmail });

/** The form in which emails and ids are stored and compared. */
export function folded(typed: string): string {
  return typed.trim().toLowerCase().normalize();
}

export function emailOf(typed: string): string {
  const email = folded(typed);
  if (emailAddress.safeParse(email).success && !/[\p{C}<>,;]/u.test(email)) return email;
  throw invalid('operator.invalid_email', { typed: typed.trim() });
}

export function nameOf(typed: string): string {
  const name = typed.trim().replace(/\s+/g, ' ').normalize();
  if (!/[\p{Cc}\p{Bidi_Control}]/u.test(name)) return name;
  throw invalid('request.invalid/name_control');
}

/** Someone with no name is shown by their email, so a name must not pass for one. */
export function personNameOf(typed: string, email: string): string {
  if (folded(typed) === email) return '';
  if (typed.includes('@')) throw invalid('request.invalid/name_at');
  return nameOf(typed);
}

export function categoriesOf(typed: string[]): string[] {
  try {
    return parseCategories(typed);
  } catch (error) {
    throw invalid('operator.invalid_category', phraseOf(error));
  }
}

export function scopesOf(typed: string[]): string[] {
  const scopes = new Set(typed.flatMap((entry) => folded(entry).split(/[\s,;]+/)).filter(Boolean));
  const unknown = [...scopes].find((scope) => !SCOPES.includes(scope));
  if (unknown === undefined && scopes.size > 0) return SCOPES.filter((scope) => scopes.has(scope));
  throw invalid('api_key.invalid_scope', { typed: unknown ?? '', valid: SCOPES.join(', ') });
}

export function timeZoneOf(typed: string): string {
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: typed.trim() }).resolvedOptions();
    // Intl answers some present names, such as Europe/Kyiv, with former ones.
    return folded(timeZone) === folded(typed) ? timeZone : typed.trim();
  } catch {
    throw invalid('organization.invalid_time_zone', { typed });
  }
}
