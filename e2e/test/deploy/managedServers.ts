import { join } from 'node:path';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { findProgram } from '@nythronix/deploy/programs/findProgram';
import { REDIS } from '@nythronix/deploy/stores/privateRedis';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { freePort } from '@nythronix/e2e/freePort';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { testFleet } from '@nythronix/e2e/testStores';
import { mysqlLikeImage } from './mysqlImage.ts';

const NEW_KEY = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes';

/** MySQL 8.4 and Redis as a cloud runs them: they take only TLS, under a private CA. The URLs have no parameters. */
export async function startManagedServers() {
  const folder = temporaryFolder();
  const [caFile, cert, key] = ['ca.pem', 'server.pem', 'server.key'].map((name) => join(folder, name));
  const openssl = (options) => runToEnd('openssl', `${NEW_KEY} ${options}`.split(' '), { cwd: folder });
  await openssl('-subj /CN=Authority -keyout ca.key -out ca.pem');
  await openssl(
    '-subj /CN=server -CA ca.pem -CAkey ca.key -keyout server.key -out server.pem ' +
      '-addext subjectAltName=DNS:localhost,IP:127.0.0.2 -addext basicConstraints=CA:FALSE',
  );

  const [mysqlPort, redisPort] = [await freePort(), await freePort()];
  const mysql = await mysqlLikeImage({
    port: mysqlPort,
    flags: [
      '--bind-address=127.0.0.1,127.0.0.2',
      '--require-secure-transport',
      `--ssl-cert=${cert}`,
      `--ssl-key=${key}`,
      '--performance-schema=OFF',
    ],
    database: 'app',
    user: 'app',
    password: 'p#ss/word',
    rootPassword: 'root',
  });
  const { path, env } = await findProgram(REDIS);
  const redis = {
    bind: '127.0.0.1',
    port: '0',
    'tls-port': String(redisPort),
    'tls-cert-file': cert,
    'tls-key-file': key,
    'tls-auth-clients': 'no',
    requirepass: 'p#ss',
  };
  const args = Object.entries(redis).flatMap(([name, value]) => [`--${name}`, value]);
  const fleet = testFleet(folder);
  atEndOfFile(() => fleet.stop());
  await fleet.start([
    mysql.spec,
    { name: 'redis', command: path, args, env, cwd: folder, readyLine: /ready to accept/i },
  ]);
  return {
    caFile,
    mysqlUrl: `mysql://app:p%23ss%2Fword@localhost:${mysqlPort}/app`,
    redisUrl: `rediss://:p%23ss@localhost:${redisPort}`,
    rootUrl: mysql.rootUrl,
    /** The CA that MySQL made for itself, which did not sign what it serves here. */
    otherCaFile: join(mysql.data, 'ca.pem'),
  };
}
