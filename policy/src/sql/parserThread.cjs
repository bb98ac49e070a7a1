// As a thread, this passes statements to a process of its own. As that process, it holds the SQL parsers.
// It is plain JavaScript because Node 20 gives a thread no TypeScript loader.
const { isMainThread, parentPort, workerData } = require('node:worker_threads');

const PARSERS = {
  postgresql: async (sql) => (await require('libpg-query').parse(sql)).stmts,
  mysql: (sql) => new (require('node-sql-parser/build/mysql').Parser)().astify(sql),
};

async function answerTo({ dialect, sql }) {
  try {
    return { json: JSON.stringify(await PARSERS[dialect](sql)) };
  } catch (error) {
    return { error: String(error?.message) };
  }
}

function serve() {
  process.on('message', (request) => void answerTo(request).then((answer) => process.send(answer)));
  process.on('disconnect', () => process.exit());
  // The first statement is what takes time.
  const firstAnswers = Object.keys(PARSERS).map((dialect) => answerTo({ dialect, sql: 'SELECT 1' }));
  void Promise.all(firstAnswers).then(() => process.send('ready'));
}

function relay({ port, answered }) {
  const stdio = ['ignore', 'ignore', 'inherit', 'ipc'];
  const parsers = require('node:child_process').fork(__filename, { env: {}, stdio });
  port.on('message', (request) => parsers.send(request));
  parentPort.on('message', () => parsers.kill('SIGKILL'));
  parsers.on('exit', () => process.exit());
  parsers.on('message', (answer) => {
    if (answer === 'ready') return parentPort.postMessage(answer);
    port.postMessage(answer);
    Atomics.store(answered, 0, 1);
    Atomics.notify(answered, 0);
  });
}

if (isMainThread) serve();
else relay(workerData);
