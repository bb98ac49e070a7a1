import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { eventuallyOrLog } from './eventually.ts';
import { freePort } from './freePort.ts';
import { type CommandResult, runCommand } from './runCommand.ts';
import { temporaryFolder } from './temporaryFolder.ts';
import { testProgram } from './testPrograms.ts';
import { testFleet } from './testStores.ts';

export const CHART = join(CHECKOUT, 'deploy/helm');
/** The least that the chart needs, as Helm's options. */
export const REQUIRED_VALUES = [
  '--set=image.repository=registry.example.com/nythronix',
  '--set=publicUrl=https://nythronix.example.com',
  '--set=storesSecret=stores',
];

/** A real API server with RBAC, and the chart installed as the release `nythronix`. It has no node, so no pod runs. */
export class TestCluster {
  readonly namespace = 'nythronix';
  readonly workerNamespace = 'nythronix-workers';
  readonly #folder = temporaryFolder();
  /** Paths for KUBECONFIG. */
  readonly adminKubeconfig = join(this.#folder, 'admin.json');
  readonly supervisorKubeconfig = join(this.#folder, 'supervisor.json');

  static async start(): Promise<TestCluster> {
    const cluster = new TestCluster();
    const server = await cluster.#startServers();
    await cluster.helm(['install', 'nythronix', CHART, '--create-namespace', ...REQUIRED_VALUES]);
    // In a whole cluster the controller manager makes it, and no pod is admitted without it.
    await cluster.kubectl(['create', 'serviceaccount', 'default', '--namespace', cluster.workerNamespace]);
    const token = await cluster.kubectl(['create', 'token', 'nythronix-supervisor']);
    cluster.#writeKubeconfig(cluster.supervisorKubeconfig, server, token.trim());
    return cluster;
  }

  /** Runs as the administrator, in the release's namespace. Returns stdout, and throws on a failure. */
  async kubectl(args: string[], input?: string): Promise<string> {
    return stdoutOf(await this.run('kubectl', args, { input }));
  }

  async helm(args: string[]): Promise<string> {
    return stdoutOf(await this.run('helm', args));
  }

  async run(
    program: 'kubectl' | 'helm',
    args: string[],
    { input, kubeconfig = this.adminKubeconfig }: { input?: string; kubeconfig?: string } = {},
  ): Promise<CommandResult> {
    const { path, env } = await testProgram(program);
    return runCommand(path, args, { input, env: { ...env, HOME: this.#folder, KUBECONFIG: kubeconfig } });
  }

  /** Returns the API server's URL. */
  async #startServers(): Promise<string> {
    const [etcd, apiServer] = [await testProgram('etcd'), await testProgram('kube-apiserver')];
    const [etcdUrl, peerUrl] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
    const [port, adminToken] = [await freePort(), randomUUID()];
    const server = `https://127.0.0.1:${port}`;
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFileSync(join(this.#folder, 'accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
    writeFileSync(join(this.#folder, 'tokens.csv'), `${adminToken},admin,admin,system:masters\n`);
    this.#writeKubeconfig(this.adminKubeconfig, server, adminToken);

    const fleet = testFleet(this.#folder);
    const start = (name: string, { path, env }: typeof etcd, options: Record<string, unknown>): Promise<void> => {
      const args = Object.entries(options).map(([option, value]) => `--${option}=${String(value)}`);
      return fleet.start([{ name, command: path, args, env, cwd: this.#folder, stopGraceMs: 0 }]);
    };
    await start('etcd', etcd, {
      'listen-client-urls': etcdUrl,
      'advertise-client-urls': etcdUrl,
      'listen-peer-urls': peerUrl,
      'unsafe-no-fsync': true,
    });
    await start('kube-apiserver', apiServer, {
      'etcd-servers': etcdUrl,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'endpoint-reconciler-type': 'none',
      'secure-port': port,
      'cert-dir': '.',
      'authorization-mode': 'RBAC',
      'token-auth-file': 'tokens.csv',
      'service-account-issuer': server,
      'service-account-key-file': 'accounts.key',
      'service-account-signing-key-file': 'accounts.key',
      'service-cluster-ip-range': '10.96.0.0/24',
    });
    await testProgram('kubectl'); // A first download must not count towards the wait.
    await eventuallyOrLog(fleet.get('kube-apiserver'), () => this.kubectl(['get', '--raw', '/readyz']));
    return server;
  }

  #writeKubeconfig(path: string, server: string, token: string): void {
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster: { server, 'certificate-authority': join(this.#folder, 'apiserver.crt') } }],
      users: [{ name: 'test', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace: this.namespace } }],
      'current-context': 'test',
    };
    writeFileSync(path, JSON.stringify(config), { mode: 0o600 });
  }
}

function stdoutOf({ exitCode, stdout, stderr }: CommandResult): string {
  if (exitCode !== 0) throw new Error(`${stdout}${stderr}`);
  return stdout;
}

let shared: Promise<TestCluster> | undefined;

/** The one cluster of a run. */
export function testCluster(): Promise<TestCluster> {
  return (shared ??= TestCluster.start());
}
