import { applyEdit, editOf } from '@nythronix/kit/common/edits';
import { ALL_COLLECTIONS, COLLECTIONS } from '@nythronix/kit/common/collections';
import { isPublic } from '@nythronix/kit/service/authorize';
import { collectionsReadBy } from '@nythronix/kit/service/changeNotices';
import { messageContracts, methodContracts } from '@nythronix/proto/contracts';
import { expect } from 'chai';

const rpcs = [...methodContracts].map(([path, contract]) => ({ name: path.split('/').at(-1), ...contract }));

describe('updates in the contracts', () => {
  const UPDATE = /^(Update|Set|Save|Edit|Change|Rename|Replace|Put|Patch|Modify|Configure)[A-Z]/;
  const CANNOT_UNDO_ANOTHER = {
    SetDesiredState: 'It has one field, and names the state that it wants.',
    ChangePassword: 'It gives the present password.',
    EditApproval: 'It supersedes a card, which only one edit can do.',
  };
  const updates = rpcs.filter(({ name, access }) => isPublic(access) && UPDATE.test(name));

  it('all take an Edit or a revision', () => {
    const unguarded = updates.filter(({ requestType }) =>
      messageContracts
        .get(requestType)
        .every(
          ({ name, messageType }) =>
            !['revision', 'base_version'].includes(name) && messageType !== '.nythronix.common.v1.Edit',
        ),
    );
    expect(unguarded.map(({ name }) => name)).to.have.members(Object.keys(CANNOT_UNDO_ANOTHER));
  });
});

describe('applyEdit', () => {
  const read = { timeZone: 'UTC', labels: { a: '1', b: '2' } };
  const given = { timeZone: 'Asia/Kolkata', labels: {} };

  it('stores all that is given without an edit, and only the named fields with one', () => {
    expect(applyEdit(read, given, undefined)).to.deep.equal(given);
    expect(applyEdit(read, given, editOf({ timeZone: '' }))).to.deep.equal({ ...read, timeZone: 'Asia/Kolkata' });
  });

  it('refuses a field that has changed since it was read, unless to the same value', () => {
    const edit = editOf(given, read);
    expect(() => applyEdit({ ...read, timeZone: 'Europe/Kyiv' }, given, edit)).to.throw('changed time_zone');
    expect(applyEdit({ timeZone: 'Asia/Kolkata', labels: { b: '2', a: '1' } }, given, edit)).to.deep.equal(given);
  });

  it('names what is wrong with a malformed edit', () => {
    const attempt =
      (fields, expected = {}) =>
      () =>
        applyEdit(read, { ...given, labels: undefined }, { fields, expected });
    expect(attempt(['zone'])).to.throw('cannot change zone. It can change time_zone, labels');
    expect(attempt(['labels'])).to.throw('gives no value');
    expect(attempt(['time_zone'], { time_zone: 'UTC' })).to.throw('must be JSON');
    expect(attempt(['time_zone'], { labels: '{}' })).to.throw('must name that field');
  });
});

describe('live collections', () => {
  const person = (role) => ({ kind: 'ACTOR_KIND_OPERATOR', id: 'p', name: '', organizationId: 'o', role }) as const;

  it('each name one RPC', () => {
    for (const { rpc } of Object.values(COLLECTIONS))
      expect(
        rpcs.filter(({ name }) => name === rpc),
        rpc,
      ).to.have.length(1);
  });

  it('are told only to those who may list them', () => {
    expect(collectionsReadBy(person('ROLE_OWNER'))).to.deep.equal(ALL_COLLECTIONS);
    expect(collectionsReadBy(person('ROLE_VIEWER')))
      .to.include('operators')
      .and.not.include('invitations');
    const key = { ...person('ROLE_OWNER'), kind: 'ACTOR_KIND_API_KEY' as const, scopes: ['read'] };
    expect(collectionsReadBy(key)).to.include('machines').and.not.include('audit');
  });
});
