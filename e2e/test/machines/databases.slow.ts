// npm run test:databases. It needs root, and the first run takes minutes to fetch Debian.
import { eventually } from '@nythronix/e2e/eventually';
import { expect } from 'chai';
import { CHANGES, OTHER_CARDS, READS, SECRETS } from '../../../policy/test/sqlCases.ts';
import { Admin } from './support/Admin.ts';
import { agentOn, hostWithAgentFiles } from './support/agentOn.ts';
import { debianWithServers } from './support/debianWithServers.ts';

/** All that is written goes to memory, so the kept Debian stays as it is. */
const START_SERVERS = `set -e; for folder in /tmp /run /opt /usr/local /root; do mount -t tmpfs none $folder; done
  mkdir -p /tmp/own/lib /tmp/own/log/postgresql /dev/shm; chmod 1777 /dev/shm /tmp/own/log/postgresql; chmod 755 /opt /usr/local
  cp -a /etc /tmp/own; cp -a /var/lib/postgresql /var/lib/mysql /tmp/own/lib
  mount --bind /tmp/own/etc /etc; mount --bind /tmp/own/lib /var/lib; mount --bind /tmp/own/log /var/log
  sed -i '/^nyx-worker:/d; s|^root:.*|root:x:0:0::/root:/bin/bash|' /etc/passwd
  install -d -o mysql /run/mysqld; install -d -o postgres /run/postgresql
  setsid mariadbd --user=mysql > /tmp/mariadb.log 2>&1 &
  setsid redis-server --dir /tmp > /tmp/redis.log 2>&1 &
  pg_ctlcluster 15 main start > /tmp/postgresql.log 2>&1
  su postgres -c "cd /; psql -c 'CREATE ROLE root SUPERUSER LOGIN' -c 'CREATE TABLE orders (id serial, note text)' -c 'INSERT INTO orders DEFAULT VALUES'"`;

async function startServers(host) {
  await host.output(START_SERVERS);
  await eventually(() => host.output('mysqladmin status && redis-cli set a 1'));
  await host.output(
    "mysql -e 'CREATE DATABASE shop; CREATE TABLE shop.orders (id INT); INSERT shop.orders VALUES (1)'",
  );
}

async function failuresOf(commands, read) {
  const failures = [];
  for (const command of commands) {
    const { exitCode, stdout, stderr, refusal } = await read(command);
    if (exitCode !== 0 || stdout?.startsWith('ERR'))
      failures.push(`${command}: ${refusal?.message ?? stderr + stdout}`);
  }
  return failures;
}

describe('statistics of real servers, read by a superuser', () => {
  let host, server;
  before(async () => {
    host = await hostWithAgentFiles({ root: await debianWithServers() });
    await startServers(host);
    let facts;
    ({ server, facts } = await agentOn(host));
    expect(facts).to.include({ runAs: 'root', confinement: 'CONFINEMENT_FULL' });
  });

  it('are all answered', async () => {
    expect(await failuresOf(Object.values(READS).flat(), (command) => server.read(command))).to.deep.equal([]);
  });

  it('let no change or secret through', async () => {
    for (const command of [...CHANGES, ...SECRETS, ...OTHER_CARDS]) {
      expect((await server.read(command)).refusal, command).to.include({ code: 'approval.required' });
    }
  });

  it('run read-only, with a time limit and no start-up file', async () => {
    await host.output(`echo 'DROP TABLE orders;' > /root/.psqlrc
      printf '[mysql]\\ninit-command="DROP TABLE shop.orders"\\n' > /root/.my.cnf`);
    expect((await server.read("mysql -Ne 'SELECT @@tx_read_only, @@max_statement_time'")).stdout).to.match(/^1\t15\b/);
    await server.read("psql -c 'SELECT 1'");
    await host.output(`rm /root/.psqlrc /root/.my.cnf; mysql -e 'SELECT * FROM shop.orders'
      psql postgres -c "CREATE VIEW pg_stat_statements AS SELECT nextval('orders_id_seq')"`);
    expect((await server.read("psql -c 'TABLE pg_stat_statements'")).stderr).to.contain('read-only transaction');
    await host.output(
      `psql postgres -c "DROP VIEW pg_stat_statements; CREATE VIEW pg_stat_statements AS SELECT pg_sleep(40)::text"`,
    );
    expect((await server.read("psql -c 'TABLE pg_stat_statements'")).stderr).to.contain('statement timeout');
  });

  it("keep the login in mysql's option files under a stored rule set", async () => {
    await host.output(
      `mysql -e "CREATE USER watcher@localhost IDENTIFIED BY 'pw'"; printf '[client]\\nuser=watcher\\npassword=pw\\n' > /root/.my.cnf`,
    );
    const { stdout } = await server.read('mysql -e "SHOW PROCESSLIST"', { tuning: { ruleSets: ['mysql'] } });
    await host.output('rm /root/.my.cnf');
    expect(stdout).to.contain('watcher');
  });

  it("show no value in Redis's slow log, and no locked row in InnoDB's status", async () => {
    await host.output(`redis-cli config set slowlog-log-slower-than 0; redis-cli set cart plums; redis-cli rpush l $(seq -f plums%g 12)
      mysql shop -e "CREATE TABLE carts (item CHAR(5) PRIMARY KEY); INSERT carts VALUES ('plums')"
      for n in 1 2; do setsid mysql shop -e 'BEGIN; SELECT * FROM carts FOR UPDATE; DO SLEEP(40)' > /dev/null 2>&1 & done`);
    for (const [command, shown] of [
      ['redis-cli --raw slowlog get 20', '"cart"'],
      ["mysql -e 'SHOW ENGINE INNODB STATUS'", 'lock_mode X'],
      ["mysql -e 'SHOW ENGINE INNODB STATUS\\G'", 'lock_mode X'],
    ]) {
      await eventually(async () => {
        const { stdout } = await server.read(command);
        expect(stdout)
          .to.contain(shown)
          .and.contain('[REDACTED:value]')
          .and.not.match(/plums|706c756d73/);
      });
    }
  });

  it('show query text with its passwords masked, even when it is cut short', async () => {
    await host.output(
      `setsid psql postgres -c "ALTER ROLE root PASSWORD 'hunter2hunter2'; SELECT pg_sleep(60)" > /dev/null 2>&1 &`,
    );
    for (const column of ['query', 'left(query, 33)']) {
      await eventually(async () => {
        const { stdout } = await server.read(`psql -c 'SELECT ${column} FROM pg_stat_activity'`);
        expect(stdout).to.contain("ALTER ROLE root PASSWORD '[REDACTED").and.not.contain('hunter');
      });
    }
  });
});

describe("the installer's monitoring logins", () => {
  let admin, host, line, id;
  const logins = () =>
    host.output(`psql postgres -Atc "SELECT count(*) FROM pg_roles WHERE rolname = 'nyx-worker'"
      mysql -Ne "SELECT COUNT(*) FROM mysql.user WHERE user = 'nyx-worker'"`);
  before(async () => {
    admin = await Admin.start();
    ({ host } = await admin.newHost({ root: await debianWithServers() }));
    await startServers(host);
    line = (await admin.newToken()).installLine;
  });

  it('are made, and made again, with a word on what they give away', async () => {
    for (let round = 0; round < 2; round++) {
      expect(await host.output(`${line} --postgresql --mysql`)).to.match(
        /PostgreSQL: .*query text[^]*MySQL: .*query text/,
      );
    }
    ({ id } = await admin.online('test-host'));
  });

  it("answer statistics, and read no table's rows", async () => {
    const commands = [...READS.psql, ...READS.mysql].filter((command) => !/EXPLAIN|shop\.orders/.test(command));
    const sizes = "mysql -Ne 'SELECT table_name, data_length FROM information_schema.tables'";
    expect((await admin.read(id, sizes)).stdout).to.match(/^orders\t\d+$/m);
    expect(await failuresOf(commands, (command) => admin.read(id, command))).to.deep.equal([]);
    for (const command of ["psql postgres -c 'TABLE orders'", "mysql -e 'SELECT * FROM shop.orders'"]) {
      expect((await admin.change(id, command)).stderr).to.contain('denied');
    }
  });

  it('are taken back by an option, or with the agent', async () => {
    await host.output(`${line} --no-mysql`);
    expect(await logins()).to.equal('1\n0\n');
    await host.output('nythronix-agent uninstall');
    expect(await logins()).to.equal('0\n0\n');
  });
});
