import { expect } from 'chai';
import { classify } from '../src/index.ts';
import { CHANGES, OTHER_CARDS, READS, SECRETS } from './sqlCases.ts';

describe('database statistics', () => {
  for (const client of Object.keys(READS)) {
    it(`of ${client} are reads where reads are confined`, () => {
      const verdicts = READS[client].map((command) => ({ command, ...classify(command) }));
      const others = verdicts.filter(({ verdict, onlyConfined }) => verdict !== 'auto' || !onlyConfined);
      expect(others.map(({ command, reason }) => `${command}: ${reason}`)).to.deep.equal([]);
    });
  }

  it('leave every change, and whatever is not understood, to a holder of db', () => {
    expect([...CHANGES, ...OTHER_CARDS].filter((one) => !classify(one).categories.includes('db'))).to.deep.equal([]);
  });

  it('leave credentials and samples to a holder of secret', () => {
    expect(SECRETS.filter((one) => !classify(one).categories.includes('secret'))).to.deep.equal([]);
  });

  it('tell a plain SELECT from one that acts', () => {
    const reasonOf = (sql) => classify(`psql -c "${sql}"`).reason;
    expect(reasonOf('SELECT * FROM orders')).to.match(/^This is a plain `SELECT`.*`orders`/);
    expect(reasonOf('SELECT pg_terminate_backend(pid) FROM orders')).to.match(
      /^`pg_terminate_backend` acts on the server/,
    );
    expect(reasonOf('SELECT * FROM orders; ALTER SYSTEM RESET ALL')).to.contain('`ALTER SYSTEM` can change');
    expect(CHANGES.filter((command) => classify(command).reason.startsWith('This is a plain'))).to.deep.equal([]);
  });

  it('ask for a statement that is shortened in the middle, and say where it is whole', () => {
    for (const command of [
      "mysql -e 'SELECT * FROM sys.innodb_lock_waits'",
      "mysql sys -e 'SELECT w.* FROM schema_table_lock_waits w'",
      "mysql -e 'SELECT w.Blocking_Query AS q FROM SYS.innodb_lock_waits w'",
      "mysql -e 'SELECT left(`waiting_query`, 80) FROM sys.schema_table_lock_waits'",
      `mysql -e 'SELECT "waiting_query" FROM sys.innodb_lock_waits'`,
      "mysql -e 'SELECT query FROM (SELECT waiting_query AS query FROM sys.innodb_lock_waits) t'",
    ]) {
      const { categories, reason } = classify(command);
      expect(categories, command).to.have.members(['secret', 'db']);
      expect(reason, command).to.contain('information_schema.processlist');
    }
  });

  it('run on a server only once it is known', () => {
    const tuning = { knownMachines: [{ name: 'db-1', address: '10.0.0.5' }] };
    for (const command of ["psql -h db-1 -c 'SELECT 1'", "mysql -hdb-1 -e 'SELECT 1'", 'redis-cli -h db-1 info']) {
      expect(classify(command).categories).to.deep.equal(['network', 'db']);
      expect(classify(command, tuning).verdict).to.equal('auto');
    }
  });

  it('ask when nested past what a parser takes', () => {
    const deep = `SELECT ${'abs('.repeat(2500)}1${')'.repeat(2500)}`;
    for (const client of ['psql -c', 'mysql -e']) expect(classify(`${client} '${deep}'`).verdict).to.equal('approval');
  });
});
