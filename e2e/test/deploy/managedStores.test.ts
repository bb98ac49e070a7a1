import { assertRedisAnswers } from '@nythronix/deploy/stores/assertRedisAnswers';
import { withMysql } from '@nythronix/deploy/stores/mysqlConnection';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventually } from '@nythronix/e2e/eventually';
import { copySettings, LaunchedCopy } from '@nythronix/e2e/LaunchedCopy';
import { buildOnce } from '@nythronix/e2e/mesh';
import { runNyx } from '@nythronix/e2e/runCommand';
import { ScriptedModel } from '@nythronix/e2e/scriptedModel';
import { createLog } from '@nythronix/kit/client/log';
import { connectRedis } from '@nythronix/kit/service/redis';
import { expect } from 'chai';
import { startManagedServers } from './managedServers.ts';

describe('a managed MySQL 8.4 and Redis, with TLS under a private CA', () => {
  let servers, model, copy, withCa;
  const nyx = (...args) => runNyx(copy.profilePath, args);
  const outcomeOf = (attempt) => attempt.then(() => 'connected', String);
  const connectTo = (url) => outcomeOf(withMysql(url, (mysql) => mysql.ping()));

  before(async () => {
    [servers, model] = await Promise.all([startManagedServers(), ScriptedModel.start('openai'), buildOnce()]);
    atEndOfFile(() => model.stop());
    withCa = `?ssl-ca=${servers.caFile}`;
    const urls = { NYX_MYSQL_URL: servers.mysqlUrl + withCa, NYX_REDIS_URL: servers.redisUrl + withCa };
    copy = await new LaunchedCopy(await copySettings({ ...urls, ...model.env, NYX_LLM_API: 'responses' })).ready();
  });

  it('serve npm start, whose links all have one address', async () => {
    expect(await nyx('exec', 'local', '--', 'echo', 'ok')).to.include({ exitCode: 0, stdout: 'ok\n' });
    expect((await nyx('doctor')).stdout)
      .to.contain('ok    MySQL')
      .and.contain('ok    Redis');
    expect(new Set(copy.output.match(/http:\/\/[^/\s]+/g))).to.have.length(1);
  });

  it('serve a worker, which speaks the API that NYX_LLM_API names from its first request', async () => {
    await eventually(async () => model.checkRequests.length > 0 || (await nyx('doctor'), false));

    expect(model.checkRequests[0].path).to.equal('/v1/responses');
    expect(model.refusals).to.eql([]);
  });

  it('serve the queues too, which have a client of their own', async () => {
    const redis = connectRedis(servers.redisUrl + withCa, createLog('test', 'silent'));
    const queues = () => redis.keys('*:meta');

    await eventually(async () => expect(await queues()).to.have.length(2)).finally(() => redis.destroy());
  });

  it('are not trusted without their CA, or under another name', async () => {
    const { mysqlUrl, redisUrl, otherCaFile } = servers;

    expect(await connectTo(`${mysqlUrl}?ssl=true`)).to.contain('add ssl-ca=');
    expect(await connectTo(`${mysqlUrl}?ssl-ca=${otherCaFile}&ssl-mode=VERIFY_CA`)).to.contain('certificate');
    expect(await connectTo(`${mysqlUrl}?ssl-mode=REQUIRED`)).to.equal('connected');
    expect(await outcomeOf(assertRedisAnswers(redisUrl))).to.contain('add ?ssl-ca=');
    expect(await outcomeOf(assertRedisAnswers(redisUrl.replace('localhost', '127.0.0.1') + withCa))).to.contain(
      'altnames',
    );
  });

  it('are reached by an IP address only if the certificate holds it', async () => {
    const at = (address) => connectTo(servers.mysqlUrl.replace('localhost', address) + withCa);

    expect(await at('127.0.0.2')).to.equal('connected');
    expect(await at('127.0.0.1')).to.contain("IP: 127.0.0.1 is not in the cert's list");
  });

  it('are named when MySQL turns read-only, as it does when a cloud finds its disk full', async () => {
    const setReadOnly = (value) =>
      withMysql(servers.rootUrl, (mysql) => mysql.query(`SET GLOBAL read_only = ${value}`));
    await setReadOnly('ON');

    expect((await nyx('--json', 'exec', 'local', '--', 'uptime')).json.error.code).to.equal('service.read_only');
    await eventually(async () => expect((await nyx('doctor')).stdout).to.match(/FAIL {2}MySQL: .* is read-only/));

    await setReadOnly('OFF');
    expect(await nyx('exec', 'local', '--', 'uptime')).to.include({ exitCode: 0 });
  });
});
