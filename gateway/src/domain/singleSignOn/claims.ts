import { z } from 'zod';

export type Claims = Record<string, unknown>;

/** Whom a provider vouches for. */
export interface Person {
  subject: string;
  /** Undefined unless it can be believed. */
  email: string | undefined;
  name: string;
  groups: string[];
  /** The provider left the groups out for their number, as Microsoft Entra does above 200. */
  hasTooManyGroups: boolean;
  /** The Google Workspace that the account belongs to. Empty for any other account. */
  hostedDomain: string;
}

const text = z.string().catch('');

/** The sources are the ID token and, if it was asked for, the UserInfo answer. */
export function personOf(
  sources: Claims[],
  { groupsClaim, trustEmail }: { groupsClaim: string; trustEmail: boolean },
): Person {
  const first = (path: string): unknown =>
    sources.map((claims) => claimAt(claims, path)).find((value) => value != null);
  // Some providers send the flag as text.
  const flagOf = (claims: Claims): string => String(claims.email_verified);
  const isDenied = sources.some((claims) => flagOf(claims) === 'false');
  const vouching = sources.find((claims) => claims.email && (flagOf(claims) === 'true' || (trustEmail && !isDenied)));
  return {
    subject: text.parse(first('sub')),
    email: text.parse(vouching?.email) || undefined,
    name: text.parse(first('name')),
    // A lone group may come as text, not as a list.
    groups: [first(groupsClaim)].flat().filter((group) => typeof group === 'string'),
    hasTooManyGroups:
      first(groupsClaim) === undefined &&
      (first(`_claim_names.${groupsClaim}`) !== undefined ||
        (groupsClaim === 'groups' && String(first('hasgroups')) === 'true')),
    hostedDomain: text.parse(first('hd')),
  };
}

/** A claim's own name may hold dots, as https://example.com/groups does. */
function claimAt(claims: Claims, path: string): unknown {
  if (Object.hasOwn(claims, path)) return claims[path];
  return path.split('.').reduce<unknown>((value, key) => (value as Claims | null | undefined)?.[key], claims);
}
