import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { findProgram } from '@nythronix/deploy/programs/findProgram';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import type { SshServer } from './SshServer.ts';

export type AnsibleRaw = (command: string, forks: number) => Promise<void>;

/** Gives `ansible -m raw` on these hosts, over the server's open connections and with an empty home folder. */
export async function ansibleRaw(server: SshServer, hosts: string[]): Promise<AnsibleRaw> {
  const ansible = await findProgram({
    name: 'ansible',
    debian: { packages: ['ansible-core'], path: 'usr/bin/ansible' },
    condaForge: ['ansible-core'],
  });
  const home = temporaryFolder();
  writeFileSync(join(home, 'hosts'), hosts.join('\n'));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LC_ALL: 'C.UTF-8',
    PYTHONPATH: join(ansible.path, '../../lib/python3/dist-packages'),
    LD_LIBRARY_PATH: [ansible.env.LD_LIBRARY_PATH, server.client.env.LD_LIBRARY_PATH].filter(Boolean).join(':'),
    ANSIBLE_INVENTORY: join(home, 'hosts'),
    ANSIBLE_INVENTORY_ENABLED: 'ini',
    ANSIBLE_SSH_EXECUTABLE: server.client.path,
    ANSIBLE_SSH_ARGS: `-F ${server.clientConfig}`,
    ANSIBLE_SSH_USETTY: 'false',
    ANSIBLE_PIPELINING: 'true',
    ANSIBLE_HOST_KEY_CHECKING: 'false',
  };
  return async (command, forks) => {
    const args = ['all', '--forks', String(forks), '-m', 'raw', '-a', command];
    const answers = (await runToEnd(ansible.path, args, { env, cwd: home })).match(/\| rc=0 >>/g)?.length;
    if (answers !== hosts.length) throw new Error(`Ansible reached ${answers ?? 0} of ${hosts.length} hosts.`);
  };
}
