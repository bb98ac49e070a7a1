import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { userInfo } from 'node:os';
import { text } from 'node:stream/consumers';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventually } from '@nythronix/e2e/eventually';
import { freePort } from '@nythronix/e2e/freePort';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { testProgram } from '@nythronix/e2e/testPrograms';
import { Plan } from '@nythronix/proto/approval';
import { expect } from 'chai';
import { Desk } from './support/Desk.ts';

const TEMPORARY_PATHS = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
  (kind) => `${kind}_temp_path ${kind};`,
);

describe('a plan for three real nginx servers', () => {
  const sites = [];
  /** Each agent sees its own site's folder here, through a mount of its own. */
  let etc, desk;

  const pageAt = async (port) => text((await once(get(`http://127.0.0.1:${port}`, { agent: false }), 'response'))[0]);
  const serve = (page) =>
    eventually(async () => (await Promise.all(sites.map(({ port }) => pageAt(port)))).every((got) => got === page));
  const upstreams = () => sites.map(({ folder }) => readFileSync(`${folder}/upstream.conf`, 'utf8'));
  const cardFor = (upstream, rollout = {}) => {
    const fetchPage = `exec 3<>/dev/tcp/127.0.0.1/$(cat ${etc}/port); printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3`;
    const plan = Plan.create({
      steps: [{ edit: { path: `${etc}/upstream.conf`, oldText: 'blue.sock', newText: `${upstream}.sock` } }],
      // Old workers go on serving for a moment after a reload.
      apply: `kill -HUP $(cat ${etc}/nginx.pid) && sleep 1`,
      check: `${fetchPage}; head -1 <&3 | grep ' 200 '`,
      checkSecs: 1,
    });
    return desk.card({ selector: 'role=web', plan, rollout: { batchSize: 2, ...rollout } });
  };

  before(async function () {
    this.timeout(600_000);
    const [mesh, nginx] = await Promise.all([sharedMesh(), testProgram('nginx')]);
    const organization = await mesh.newOrganization();
    desk = new Desk(organization);
    etc = temporaryFolder();
    const sockets = temporaryFolder();
    const run = async (spec) => {
      const process = await mesh.run({ ...spec, name: `site-${randomUUID()}` });
      atEndOfFile(() => process.stop());
    };

    for (const name of ['web-1', 'web-2', 'web-3']) {
      const [folder, port] = [temporaryFolder(), await freePort()];
      const backends = (name === 'web-1' ? ['blue', 'green'] : []).map(
        (colour) => `server { listen unix:${sockets}/${colour}.sock; return 200 ${colour}; }`,
      );
      const drift = name === 'web-3' ? 'proxy_read_timeout 5s;\n' : '';
      writeFileSync(`${folder}/port`, String(port));
      writeFileSync(`${folder}/upstream.conf`, `${drift}proxy_pass http://unix:${sockets}/blue.sock;\n`);
      writeFileSync(
        `${folder}/nginx.conf`,
        `daemon off; user ${userInfo().username}; pid nginx.pid; error_log stderr notice; events {}
         http { access_log off; ${[...TEMPORARY_PATHS, ...backends].join(' ')}
           server { listen 127.0.0.1:${port}; location / { include upstream.conf; } } }`,
      );
      const args = ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'];
      await run({ command: nginx.path, args, env: nginx.env, readyLine: /start worker process \d/ });

      const { process: agent } = await organization.addMachine({ name, labels: { role: 'web' } });
      await agent.stop();
      await desk.seesOnline(name, false);
      const mount = ['--map-root-user', '--mount', 'sh', '-c', 'mount --bind "$0" "$1" && shift && exec "$@"'];
      await run({
        ...agent.spec,
        command: 'unshare',
        args: [...mount, folder, etc, agent.spec.command, ...agent.spec.args],
      });
      await desk.seesOnline(name);
      sites.push({ folder, port });
    }
    await serve('blue');
  });

  it('catches a bad upstream on the canary, and the site serves again, all from one card', async () => {
    const before = upstreams();
    const card = await cardFor('missing');
    expect(card.diffGroups.map(({ machineNames }) => machineNames)).to.eql([['web-3'], ['web-1', 'web-2']]);
    const run = await desk.rollOut(card);

    expect(run.halt).to.include({ machineName: 'web-1', verdict: 'VERDICT_ROLLED_BACK', cause: '' });
    expect(run.waitingMachineNames).to.eql(['web-2', 'web-3']);
    const parts = run.groups[0].sample.outcome.steps.map(({ kind, passed }) => `${kind.slice(10)} ${passed}`);
    expect(parts).to.eql(['STEP true', 'APPLY true', 'CHECK false', 'UNDO true', 'REAPPLY true', 'RECHECK true']);
    expect(upstreams()).to.eql(before);
    expect(await pageAt(sites[0].port)).to.equal('blue');
  });

  it('rolls a good one out after a soak, and an undo brings the old one back', async () => {
    const card = await cardFor('green', { soakSecs: 2 });
    await desk.approve(card);
    const soaking = await desk.rolloutOf(card, ({ soakEndTime }) => soakEndTime !== undefined);
    expect(soaking).to.deep.include({ succeeded: 1, waitingMachineNames: ['web-2', 'web-3'] });
    expect(await desk.rolloutOf(card)).to.include({ succeeded: 3, soakEndTime: undefined });
    const [last] = (await desk.service.listExecutions({ approvalId: card.id })).executions;
    expect(last.createTime).to.be.at.least(soaking.soakEndTime);
    await serve('green');

    const { approval } = await desk.service.undoPlan({ requestId: randomUUID(), approvalId: card.id });
    expect(await desk.rollOut(approval)).to.include({ succeeded: 3 });
    await serve('blue');
  });

  it('leaves off a machine whose file lacks the text, and says why', async () => {
    writeFileSync(`${sites[1].folder}/upstream.conf`, 'return 503;\n');
    const { targets, diffGroups } = await cardFor('green');
    expect(targets.map(({ machineName }) => machineName)).to.eql(['web-1', 'web-3']);
    const leftOff = diffGroups.find(({ problem }) => problem);
    expect(leftOff.machineNames).to.eql(['web-2']);
    expect(leftOff.problem.text).to.contain('old_text is not in the file');
  });
});
