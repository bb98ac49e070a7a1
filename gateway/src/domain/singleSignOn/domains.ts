import { domainToASCII } from 'node:url';
import { invalid } from '@nythronix/kit/common/errors';
import type { IdentityProvider } from '@nythronix/proto/identity';
import { folded } from '../typedValues.ts';
import type { Person } from './claims.ts';

const ANY_DOMAIN = '*';

/** Google signs in anyone at all, and sends no groups. */
export function isGoogle(issuer: string): boolean {
  return URL.canParse(issuer) && new URL(issuer).hostname === 'accounts.google.com';
}

export function domainsOf({ issuer, allowedDomains }: IdentityProvider): string[] {
  const typed = allowedDomains.flatMap((entry) => entry.split(/[\s,;]+/)).filter(Boolean);
  const domains = typed.map((entry) => {
    if (entry === ANY_DOMAIN && !isGoogle(issuer)) return entry;
    if (entry === ANY_DOMAIN) throw invalid('sso.invalid/google');
    const domain = domainToASCII(folded(entry).replace(/^@/, ''));
    if (/^[a-z\d-]+(\.[a-z\d-]+)+$/.test(domain) && !/[/:]/.test(entry)) return domain;
    throw invalid('sso.invalid/domain', { typed: entry });
  });
  return [...new Set(domains)];
}

export function isInAllowedDomain(provider: IdentityProvider, person: Person): boolean {
  return isListed(provider, isGoogle(provider.issuer) ? person.hostedDomain : emailDomainOf(person));
}

/** A private Google account can have a company's address, and keeps it after its holder has left. */
export function isOutsideItsWorkspace(provider: IdentityProvider, person: Person): boolean {
  return isGoogle(provider.issuer) && !person.hostedDomain && isListed(provider, emailDomainOf(person));
}

function emailDomainOf({ email }: Person): string | undefined {
  return email?.split('@').at(-1);
}

function isListed({ allowedDomains }: IdentityProvider, domain: string | undefined): boolean {
  if (!domain) return false;
  return allowedDomains.includes(ANY_DOMAIN) || allowedDomains.includes(domainToASCII(folded(domain)));
}
