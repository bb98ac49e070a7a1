import { IdentityProvider } from '@nythronix/proto/identity';
import { expect } from 'chai';
import { personOf } from '../src/domain/singleSignOn/claims.ts';
import { domainsOf, isInAllowedDomain, isOutsideItsWorkspace } from '../src/domain/singleSignOn/domains.ts';
import { doGroupsDecide } from '../src/domain/singleSignOn/groupMappings.ts';

const personWith = (claims, groupsClaim = 'groups') =>
  personOf([{ sub: '1', email: 'noor@example.com', email_verified: true, ...claims }], {
    groupsClaim,
    trustEmail: false,
  });

describe('sign-on with Google', () => {
  const google = IdentityProvider.create({ issuer: 'https://accounts.google.com', allowedDomains: ['example.com'] });

  it("goes by the account's Workspace, not by its address", () => {
    const isIn = (claims) => isInAllowedDomain(google, personWith(claims));
    expect([{ hd: 'example.com' }, { hd: 'example.org' }, {}].map(isIn)).to.eql([true, false, false]);
  });

  it("tells a private account with the company's address from the Workspace's own, and from a guest's", () => {
    const isOutside = (claims) => isOutsideItsWorkspace(google, personWith(claims));
    expect([{}, { hd: 'example.com' }, { email: 'noor@gmail.com' }].map(isOutside)).to.eql([true, false, false]);
  });

  it('leaves roles to admins, whatever is mapped', () => {
    expect(doGroupsDecide({ ...google, mappings: [{ group: 'sre', role: 'ROLE_ADMIN', categories: [] }] })).to.equal(
      false,
    );
  });

  it('takes only real domains', () => {
    const listed = (entry) => () => domainsOf({ ...google, allowedDomains: [entry] });
    expect(listed('@Example.COM; пример.рф')()).to.eql(['example.com', 'xn--e1afmkfd.xn--p1ai']);
    expect(listed('*')).to.throw('Anyone can have a Google account');
    for (const entry of ['*.example.com', 'noor@example.com', 'https://example.com', 'com']) {
      expect(listed(entry), entry).to.throw('is not a domain');
    }
  });
});

describe('an Entra token for someone in over 200 groups', () => {
  const overage = {
    _claim_names: { groups: 'src1' },
    _claim_sources: { src1: { endpoint: 'https://graph.example.com' } },
  };

  it('is not taken for one with no groups', () => {
    expect([overage, {}].map((claims) => personWith(claims).hasTooManyGroups)).to.eql([true, false]);
  });

  it('still gives its app roles', () => {
    expect(personWith({ ...overage, roles: ['sre'] }, 'roles')).to.deep.include({
      groups: ['sre'],
      hasTooManyGroups: false,
    });
  });
});
