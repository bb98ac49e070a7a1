import { mkdirSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { findProgram, type Program } from '@nythronix/deploy/programs/findProgram';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { freePort } from '@nythronix/e2e/freePort';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { testFleet } from '@nythronix/e2e/testStores';

function openSsh(name: string, debianPackage: string, folder: string): Promise<Program> {
  return findProgram({
    name,
    debian: { packages: [debianPackage], path: `${folder}/${name}` },
    condaForge: ['openssh'],
  });
}

/** An sshd of the benchmark's own on loopback, at its quickest: no PAM, no DNS, and an empty home folder. */
export class SshServer {
  readonly client: Program;
  /** An ssh_config under which every host name leads here, each on a connection of its own that stays open. */
  readonly clientConfig: string;

  private constructor(client: Program, clientConfig: string) {
    this.client = client;
    this.clientConfig = clientConfig;
  }

  static async start(): Promise<SshServer> {
    const client = await openSsh('ssh', 'openssh-client', 'usr/bin');
    const keygen = await openSsh('ssh-keygen', 'openssh-client', 'usr/bin');
    const sshd = await openSsh('sshd', 'openssh-server', 'usr/sbin');
    const [folder, port] = [temporaryFolder(), await freePort()];
    const [home, key] = [join(folder, 'home'), join(folder, 'key')];
    mkdirSync(home);
    await runToEnd(keygen.path, ['-q', '-t', 'ed25519', '-N', '', '-f', key], { env: keygen.env });

    const write = (name: string, text: string): string => {
      writeFileSync(join(folder, name), text.replace(/^ +/gm, ''));
      return join(folder, name);
    };
    const serverConfig = write(
      'sshd_config',
      `ListenAddress 127.0.0.1:${port}
      HostKey ${key}
      AuthorizedKeysFile ${key}.pub
      AuthenticationMethods publickey
      StrictModes no
      PidFile none
      UseDNS no
      PermitUserRC no
      MaxStartups 500
      SetEnv HOME=${home}\n`,
    );
    const clientConfig = write(
      'ssh_config',
      `HostName 127.0.0.1
      Port ${port}
      IdentityFile ${key}
      IdentitiesOnly yes
      StrictHostKeyChecking no
      UserKnownHostsFile ${folder}/known_hosts
      LogLevel ERROR
      Ciphers aes128-gcm@openssh.com
      ControlMaster auto
      ControlPath ${folder}/%n
      ControlPersist 10m\n`,
    );

    // As root, sshd wants a user and a folder of its own. It gets them in a mount namespace, and the machine is unchanged.
    const passwd = write('passwd', `root:*:0:0::${home}:/bin/bash\nsshd:*:65534:65534::/run/sshd:/bin/false\n`);
    const prepare = 'mount --bind "$0" /etc/passwd && mount -t tmpfs none /run && mkdir /run/sshd && exec "$@"';
    const asRoot = userInfo().uid === 0 ? ['unshare', '--mount', 'sh', '-c', prepare, passwd] : [];
    const [command, ...args] = [...asRoot, sshd.path, '-D', '-e', '-f', serverConfig];
    const fleet = testFleet(folder);
    const env = { PATH: process.env.PATH, ...sshd.env };
    await fleet.start([{ name: 'sshd', command, args, env, readyLine: /Server listening/ }]);
    atEndOfFile(() => fleet.stop());
    return new SshServer(client, clientConfig);
  }

  /** Opens the connection that later runs on this host share. */
  async connect(host: string): Promise<void> {
    await this.run(host, 'true');
    atEndOfFile(() => this.#ssh('-O', 'exit', host));
  }

  run(host: string, command: string): Promise<string> {
    return this.#ssh(host, command);
  }

  #ssh(...args: string[]): Promise<string> {
    return runToEnd(this.client.path, ['-F', this.clientConfig, ...args], { env: this.client.env });
  }
}
