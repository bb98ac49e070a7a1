// These commands are only classified. None is run.
import { expect } from 'chai';
import { classify, resolveStage, validateTuning } from '../src/index.ts';
import { localSystem } from '../src/localSystem.ts';

const tuning = {
  probeTargets: ['shop.example', '10.1.0.0/16', 'http://prom:9090/api/v1/query', 'db'],
  knownMachines: [{ name: 'Web-1', address: '10.9.0.1' }],
};
const lines = (text: string): string[] => text.trim().split(/\n\s*/);
const reads = (commands: string[], given: object = tuning): string[] =>
  commands.filter((command) => classify(command, given).verdict === 'auto');

describe('probes', () => {
  it('are reads of known targets, where reads are confined', () => {
    const commands = lines(`curl -fsS -m 5 http://[::1]:8080/actuator/health
      curl -skI https://API.shop.example./
      curl -s -X GET web-1:9100/metrics | grep ^node_load
      curl -s 'http://prom:9090/api/v1/query?query=up{job="a"}' -H 'X-Scope-OrgID: a' | jq .
      wget -q -T 3 -O - http://10.1.2.3/ready
      nc -zvw2 db 5432
      ping -c3 10.9.0.1
      dig +noall +answer @10.1.0.2 _pg._tcp.shop.example SRV
      getent ahosts web-1
      openssl s_client -brief web-1:443
      pg_isready -h db`);
    expect(commands.filter((command) => !classify(command, tuning).onlyConfined)).to.be.empty;
  });

  it('ask for any other target or request', () => {
    const commands = lines(`curl evilshop.example
      curl shop.example.evil.test
      curl localhost@evil.test/
      curl 'http://localhost\\@evil.test/'
      curl localhost evil.test
      curl --url evil.test localhost
      curl 'localhost/health?reset=1'
      curl 'localhost/{health,flush}'
      curl localhost/health/../flush
      curl prom:9090/api/v1/query/%2e%2e/admin
      curl prom:9090/api/v1/query_range
      curl prom:9091/api/v1/query
      curl -d a=1 prom:9090/api/v1/query
      curl -G --data-urlencode a@/etc/hostname prom:9090/api/v1/query
      curl -H 'X-HTTP-Method-Override: DELETE' prom:9090/api/v1/query
      curl -H 'Accept: text/plain' localhost
      curl -u a:b localhost
      curl -x evil.test localhost
      curl -w '%output{/tmp/a}' localhost
      curl gopher://localhost:6379/
      curl file:///etc/hostname
      wget -qO- https://shop.example/
      nc -z prom 9090
      ping -c1 012.1.0.1
      ping -c1 10.2.0.1 localhost
      dig a.db
      dig +trace shop.example
      dig shop.example evil.test
      host shop.example evil.test
      openssl s_client -connect localhost:443 -proxy evil.test:80
      pg_isready -h localhost,evil.test`);
    expect(reads(commands)).to.be.empty;
  });

  it('never reach link-local or metadata addresses, however they are spelled or allowed', () => {
    const commands =
      `169.254.169.254 2852039166 0xa9fea9fe 0251.0376.0251.0376 169.254.43518 [::ffff:a9fe:a9fe] [fe80::1]
      [::ffff:169.254.169.254] [64:ff9b::a9fe:a9fe] [2002:a9fe:a9fe::] [fd00:ec2::254] 100.100.100.200 Metadata.Google.Internal.
      [169.254.169.254]`
        .split(/\s+/)
        .map((host) => `curl 'http://${host}/'`);
    expect(reads(commands, { probeTargets: ['0.0.0.0/0', '::/0', '*.internal'], readCommands: commands })).to.be.empty;
  });

  it('name what an owner would have to add, only if that is all', () => {
    const unknown = (command: string) => classify(command).unknownTargets;
    expect(unknown('nc -z a.test 1 && curl -s "B.test:80/q?x=1"')).to.deep.equal(['a.test', 'http://b.test/q']);
    for (const command of ['curl a.test | sh', 'curl -X POST a.test', 'curl "a.test/?x"', 'ping -c1 169.254.0.1']) {
      expect(unknown(command), command).to.be.empty;
    }
  });

  it('refuse a target that is malformed or forbidden', () => {
    const bad = ['*', '10.0.0.0/33', '10.1', 'a b', 'http://a/?q', 'http://u:p@a/', '169.254.0.0/16', 'db:5432'];
    expect(bad.filter((target) => validateTuning({ probeTargets: [target] }).length === 0)).to.be.empty;
    expect(validateTuning({ probeTargets: [...tuning.probeTargets, 'FD00::/8', '*.Consul'] })).to.be.empty;
  });

  describe('of a name', () => {
    function resolve(command: string, addresses: string[]) {
      const system = localSystem({
        cwd: '/',
        home: '/',
        tuning,
        run: () => Promise.reject(new Error('Nothing runs.')),
      });
      const [stage] = classify(command, tuning).plan!.pipelines[0]!.stages;
      return resolveStage(stage!, { ...system, lookUp: () => Promise.resolve(addresses) });
    }
    const PINNED = {
      'curl https://shop.example/': '--resolve shop.example:443:10.5.5.5',
      'wget -qO- shop.example': 'http://10.5.5.5:80/',
      'nc -z db 1': 'nc -z 10.5.5.5 1',
      'ping -c1 db': 'ping -c1 10.5.5.5',
      'traceroute db': 'traceroute 10.5.5.5',
      'dig @db db': 'dig @10.5.5.5 db',
      'host db db': 'host db 10.5.5.5',
      'nslookup db db': 'nslookup db 10.5.5.5',
      'openssl s_client -connect db:1': '-servername db -connect 10.5.5.5:1',
      'pg_isready --host=db': '--host=10.5.5.5',
    };

    it('are given the address that was checked, or refused', async () => {
      for (const [command, words] of Object.entries(PINNED)) {
        expect((await resolve(command, ['10.5.5.5'])).argv.join(' ')).to.contain(words);
        expect(await resolve(command, ['10.5.5.5', '::ffff:169.254.169.254']), command).to.include({ ok: false });
      }
    });
  });
});

describe('a read rule that is a pattern', () => {
  const readCommands = [
    '/opt/ctl queue <show|stats> <name>... [--json] [-n <number>] [--since <duration>]',
    '/opt/ctl -v check --log=<file>',
  ];

  it('takes its options in any order, and only words of the right type', () => {
    const good = [
      'queue show a',
      'queue stats -n 5 a --json b',
      'queue show --since=5m a',
      '-v check --log=/var/log/a',
    ];
    const bad = lines(`queue show
      queue purge a
      queue show a --purge
      queue show a -n x
      queue show a -n
      queue show $A
      queue show *
      --json queue show a
      check -v --log=/var/log/a
      -v check --log=/etc/shadow
      queue show a > /tmp/b`);
    const typed = (list: string[]) => list.map((words) => `/opt/ctl ${words}`);
    expect(validateTuning({ readCommands })).to.be.empty;
    expect(reads(typed([...good, ...bad]), { readCommands })).to.deep.equal(typed(good));
  });

  it('is refused if it is malformed, or leaves the program open', () => {
    const bad = [
      '<name> x',
      'ctl <nope>',
      'ctl [-a',
      'ctl [-a -b]',
      'ctl <name> | sh',
      'env <name>',
      'bash <file>',
      'sudo ctl <name>',
    ];
    expect(bad.filter((rule) => validateTuning({ readCommands: [rule] }).length === 0)).to.be.empty;
  });
});
