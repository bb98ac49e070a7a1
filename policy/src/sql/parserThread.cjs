// The thread that holds the SQL parsers. It is plain JavaScript because Node 20 gives a thread no TypeScript loader.
const { parentPort, workerData } = require('node:worker_threads');

const { port, answered } = workerData;
const PARSERS = {
  postgresql: async (sql) => (await require('libpg-query').parse(sql)).stmts,
  mysql: (sql) => new (require('node-sql-parser/build/mysql').Parser)().astify(sql),
};

port.on('message', async ({ dialect, sql }) => {
  try {
    port.postMessage({ json: JSON.stringify(await PARSERS[dialect](sql)) });
  } catch (error) {
    port.postMessage({ error: String(error?.message) });
  }
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
});

// The first statement is what takes time.
void Promise.allSettled(Object.values(PARSERS).map(async (parse) => parse('SELECT 1'))).then(() =>
  parentPort.postMessage('ready'),
);
