// npm run test:read-examples. It needs root, and the first run takes minutes to fetch Debian.
import { READ_RULES } from '@nythronix/policy/rules/index';
import { expect } from 'chai';
import { agentOn, hostWithAgentFiles } from './support/agentOn.ts';
import { debianWithServers } from './support/debianWithServers.ts';

const FIXTURES = `mount -t sysfs -o ro none /sys; mount -t tmpfs none /tmp; mount -t tmpfs none /run; mount -t tmpfs none /home
  mkdir -p /dev/shm /home/work /srv/shop; mount -t tmpfs none /srv/shop; chmod 1777 /dev/shm; cd /home/work
  for name in a b a.log app.log access.log a.csv a.conf a.bin; do printf 'error b 2\\nwarn a 1\\n' > $name; done
  setsid postfix start > /dev/null 2>&1
  echo '{"tag": "env"}' > a.json; gzip -k a b; xz -k a; tar -cf a.tar a; cp a.tar backup.tar; tar -czf backup.tgz a
  for folder in . /srv/shop; do (cd $folder; git init -q; for n in 1 2; do git -c user.name=a -c user.email=a@a commit -q --allow-empty -m $n; done); done`;
/** Their answers are about the moment, or about the asking process and what it has loaded. Only their exit codes are compared. */
const RESTLESS =
  /^(ps|top|pstree|pgrep|lsof|lsns|lslocks|fuser|pidstat|ss|netstat|nstat|vmstat|iostat|mpstat|sar|free|uptime|w|shuf|sysctl|slabtop|dmesg|du|df|find \/ |systemd-cg|php-fpm\S* -v)/;

describe("the rules' examples, confined and bare", () => {
  let host;
  before(async () => {
    host = await hostWithAgentFiles({ root: await debianWithServers() });
    await host.output(
      `sed -i '/^nyx-worker:/d; s|^root:.*|root:x:0:0::/home/work:/bin/bash|' /etc/passwd; ${FIXTURES}`,
    );
  });

  async function differences(settings = {}) {
    const { server, facts } = await agentOn(host, settings);
    const counts = { same: 0, notInstalled: 0, saidSo: [] };
    const found = [];
    const answerOf = ({ exitCode, stdout = '' }, command) =>
      `${exitCode} ${RESTLESS.test(command) ? '' : stdout.replace(/[\d.,]+[KMG]?/g, '0').replace(/ +/g, ' ')}`;
    async function compare(command) {
      const confined = await server.read(command, { timeoutSecs: 8 });
      if (confined.refusal || /command not found|failed to run command/.test(confined.stderr))
        return counts.notInstalled++;
      const bare = await server.change(command.replace(/^kill /, 'env kill '), { timeoutSecs: 8 });
      if (answerOf(confined, command) === answerOf(bare, command)) return counts.same++;
      // A read that says why it differs is one card away from the answer.
      if (confined.cause) return counts.saidSo.push(`${command}: ${confined.stderr.split('\n')[0]}`);
      // RabbitMQ refuses most users either way: its wrapper at once, and the tool behind it over the cookie.
      if (bare.exitCode && confined.exitCode && confined.stderr.includes('.erlang.cookie: eacces'))
        return counts.saidSo.push(`${command}: no access to the cookie`);
      const show = (result) => `${answerOf(result, command).slice(0, 200)} | ${result.stderr.slice(0, 200)}`;
      return found.push(`${command}\n  confined: ${show(confined)}\n  bare: ${show(bare)}`);
    }
    const commands = READ_RULES.flatMap(({ reads }) => reads);
    await Promise.all(
      Array.from({ length: 4 }, async () => {
        while (commands.length > 0) await compare(commands.shift());
      }),
    );
    console.log(facts.runAs, facts.confinement, counts, found.join('\n'));
    expect(counts.same).to.be.above(150);
    return found;
  }

  it('agree as root', async () => expect(await differences()).to.deep.equal([]));

  it('agree as nyx-worker', async () => {
    await host.output(
      'echo nyx-worker:x:990:65534::/home/work:/bin/false >> /etc/passwd; chown -R 990 /home/work /srv/shop',
    );
    expect(await differences()).to.deep.equal([]);
  });

  it('agree without Landlock', async () => expect(await differences({ NYX_NO_LANDLOCK: 'true' })).to.deep.equal([]));
});
