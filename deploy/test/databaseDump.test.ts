import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { newStores } from '@nythronix/e2e/testStores';
import { expect } from 'chai';
import { dumpDatabase } from '../src/backup/dumpDatabase.ts';
import { loadDatabase } from '../src/backup/loadDatabase.ts';
import { listTables, withMysql } from '../src/stores/mysqlConnection.ts';

const { signal } = new AbortController();
const query = (url, sql, values) => withMysql(url, async (mysql) => (await mysql.query(sql, values))[0]);
const emptyDatabase = async () => (await newStores()).mysqlUrl;
const ALL_ROWS = `SELECT CAST(id AS CHAR) AS id, HEX(words) AS words, SHA1(bytes) AS bytes, CAST(data AS CHAR) AS data,
  CAST(time AS CHAR) AS time, size FROM samples ORDER BY samples.id`;

describe('a dump of the database', () => {
  let source, dump;

  beforeEach(async () => {
    source = await emptyDatabase();
    dump = join(temporaryFolder(), 'database.jsonl');
    await query(
      source,
      `CREATE TABLE samples (id BIGINT PRIMARY KEY, words MEDIUMTEXT, bytes MEDIUMBLOB, data JSON, time DATETIME(6),
       size INT AS (LENGTH(bytes)) STORED) COLLATE utf8mb4_bin`,
    );
    const rows = [
      [
        '9007199254740993',
        "кавычка ' \\ ? \0 \r\n \u2028 😀 ",
        Buffer.from('610082ff', 'hex'),
        '{"b": 1.0, "a": "я"}',
        '2026-03-29 02:30:00.123456',
      ],
      [1, '', Buffer.alloc(0), '"text"', null],
      [2, null, Buffer.alloc(2_000_000, 0xfe), 'null', null],
      [3, 'null', null, null, null],
    ];
    await query(source, 'INSERT INTO samples (id, words, bytes, data, time) VALUES ?', [rows]);
    await dumpDatabase(source, dump, signal);
  });

  it('loads back byte for byte', async () => {
    const target = await emptyDatabase();

    await loadDatabase(target, dump, signal);

    expect(await query(target, ALL_ROWS))
      .to.have.length(4)
      .and.deep.equal(await query(source, ALL_ROWS));
  });

  it('is refused by a database that holds tables', async () => {
    const error = await loadDatabase(source, dump, signal).catch((failure) => failure);

    expect(error.message).to.contain('already holds tables');
    expect(await query(source, ALL_ROWS)).to.have.length(4);
  });

  it('leaves the database empty when it cannot be loaded whole', async () => {
    const target = await emptyDatabase();
    appendFileSync(dump, '[4, "cut');

    const error = await loadDatabase(target, dump, signal).catch((failure) => failure);

    expect(error).to.be.an('error');
    expect(await withMysql(target, listTables)).to.deep.equal([]);
  });
});
