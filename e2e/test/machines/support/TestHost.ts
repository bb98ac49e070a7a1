import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { runCommand } from '@nythronix/e2e/runCommand';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { testProgram } from '@nythronix/e2e/testPrograms';
import { Relay } from '@nythronix/e2e/Relay';

const PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const NAMESPACES = ['--mount', '--net', '--uts', '--ipc', '--pid', '--cgroup'];
// An ordinary user needs the uidmap package, and a range in /etc/subuid.
const IS_ROOT = process.getuid() === 0;
const AS_ROOT = IS_ROOT ? [] : ['--map-auto', '--map-root-user'];
const ENTER_AS_ROOT = IS_ROOT ? [] : ['--user', '--preserve-credentials'];

interface HostOptions {
  /** A whole system. Default: a small one in memory. */
  root?: string;
  /** Paths of this machine to show there read-only, by their place there. */
  loans?: Record<string, string>;
  /** The control group to boot the system's systemd in. */
  bootIn?: string;
}

/**
 * A machine with its own root folder, users, processes and network, so that a test can install on it or firewall it.
 * It reaches nothing but the ports that are forwarded to it, where it knows its loopback as gateway.test.
 */
export class TestHost {
  #pid: number;
  stop: () => Promise<unknown>;

  static async start({ root = temporaryFolder(), loans = {}, bootIn }: HostOptions = {}) {
    const ip = await testProgram('ip');
    const lent = Object.entries(loans).map(([target, source]) => `${source}:${target}`);
    const enter = ['bash', join(import.meta.dirname, 'enterRoot.sh'), root, ...lent];
    const joinGroup = bootIn ? ['sh', '-c', 'echo $$ > "$0/cgroup.procs" && exec "$@"', bootIn] : [];
    const [program, ...args] = [...joinGroup, 'unshare', ...AS_ROOT, ...NAMESPACES, '--kill-child', ...enter];
    const holder = spawn(program, args, { env: { PATH, ...ip.env, IP: ip.path, BOOT: bootIn } });
    const closed = once(holder, 'close');
    const complaint = text(holder.stderr);
    await Promise.race([once(holder.stdout, 'data'), closed]);
    if (holder.exitCode !== null) throw new Error(`Cannot make a test host: ${await complaint}`);

    const host = new TestHost();
    host.#pid = Number(readFileSync(`/proc/${holder.pid}/task/${holder.pid}/children`, 'utf8'));
    // The kernel ends every process of the host with its first.
    host.stop = () => (holder.exitCode ?? holder.signalCode ?? process.kill(host.#pid, 'SIGKILL'), closed);
    atEndOfFile(host.stop);
    return host;
  }

  /** Runs a script there as root. `output` holds both of its streams. */
  async run(script: string, env: Record<string, string> = {}) {
    const shell = ['env', '-u', 'NODE_EXTRA_CA_CERTS', `PATH=${PATH}`, 'HOME=/root', 'sh', '-c', script];
    const result = await runCommand('nsenter', this.#entering([...NAMESPACES, '--root', '--wd'], shell), { env });
    return { ...result, output: result.stdout + result.stderr };
  }

  /** As `run`, for a script that must succeed. */
  async output(script: string, env: Record<string, string> = {}) {
    const { exitCode, output } = await this.run(script, env);
    if (exitCode !== 0) throw new Error(`${script}\nended with ${exitCode}:\n${output}`);
    return output;
  }

  /** Makes a port of this machine's loopback appear on the host's. */
  async forward(port: number, targetPort: number) {
    const script = `const server = net.createServer().listen(${port}, '127.0.0.1', () => process.send('', server));`;
    const args = this.#entering(['--net'], [process.execPath, '-e', script]);
    const opener = spawn('nsenter', args, { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
    const [, server] = await once(opener, 'message');
    opener.kill();
    await once(opener, 'exit');
    return new Relay([targetPort], server);
  }

  #entering(options: string[], argv: string[]) {
    return ['--target', String(this.#pid), ...ENTER_AS_ROOT, ...options, ...argv];
  }
}
