import type { Category } from '../categories.ts';
import type { Usage } from '../reads/rule.ts';

/**
 * A program that runs another command. These rows only find that command, for its categories: none makes a read.
 * `options` lists those that take a value, so that the value is not mistaken for the command.
 */
export interface Wrapper extends Pick<Usage, 'options'> {
  programs: string;
  /** The wrapper applies only after these words, as `exec` in `docker exec`. */
  verb?: RegExp;
  /** How many operands of its own come before the command. */
  skips?: number;
  /** An option that names what that operand would, as `-u` does the user for `runuser`. */
  unlessGiven?: string;
  /** It runs the script after `-c`, and otherwise a file or its input. */
  isShell?: boolean;
  /** The words of the command are joined, and given to a shell. */
  joins?: boolean;
  /** Options whose value is a script for a shell. */
  scriptOptions?: string[];
  /** With no command, it starts a shell that reads its input. */
  opensShell?: boolean;
  categories?: Category[];
  /** The program has categories of its own in `CHANGES`. */
  alsoChanges?: boolean;
}

const CONTAINER_OPTIONS = `-e,--env= --env-file= -u,--user= -w,--workdir= --index= --detach-keys= -v,--volume= --mount=
  -p,--publish= --name= --network,--net= --entrypoint= --restart= -l,--label= -m,--memory= --cpus= -h,--hostname= --pid=
  --ipc= --cap-add= --cap-drop= --device= --platform= --pull= --add-host= --dns= --security-opt= --tmpfs= --ulimit=
  --log-driver= --log-opt= --volumes-from= --gpus= --shm-size=`;

export const WRAPPERS: Wrapper[] = [
  {
    programs: 'sudo doas pkexec',
    options: '-u,--user= -g,--group= -h,--host= -p,--prompt= -C,--close-from= -D,--chdir= -R,--chroot= -r= -t= -T= -U=',
    opensShell: true,
  },
  {
    programs: 'su runuser sg',
    options: '-c,--command,--session-command=ANY -s,--shell= -g,--group= -G= -u,--user= -w=',
    skips: 1,
    unlessGiven: '-u',
    scriptOptions: ['-c'],
    opensShell: true,
    categories: ['shell'],
  },
  {
    programs: 'sh bash dash ash zsh ksh fish csh tcsh',
    options: '-c -o= -O= --rcfile= --init-file=',
    isShell: true,
    opensShell: true,
    categories: ['shell'],
  },
  { programs: 'eval', joins: true, categories: ['shell'] },
  { programs: 'env', options: '-u,--unset= -C,--chdir= -S,--split-string=ANY -a,--argv0=', scriptOptions: ['-S'] },
  {
    programs: 'xargs',
    options: '-a,--arg-file= -d,--delimiter= -E= -I= -i[=] -L= -n,--max-args= -P,--max-procs= -s,--max-chars=',
    // Its input can add any option to the command.
    categories: ['shell'],
  },
  { programs: 'timeout', options: '-s,--signal= -k,--kill-after=', skips: 1 },
  { programs: 'nice', options: '-n,--adjustment=' },
  { programs: 'ionice', options: '-c,--class= -n,--classdata=' },
  { programs: 'stdbuf', options: '-i= -o= -e=' },
  { programs: 'time', options: '-f,--format= -o,--output=' },
  { programs: 'exec', options: '-a=' },
  {
    programs:
      'nohup setsid command builtin busybox unbuffer chronic fakeroot eatmydata firejail prlimit setpriv numactl',
  },
  { programs: 'taskset chrt gosu su-exec setarch', skips: 1 },
  { programs: 'sshpass', options: '-p= -f= -d=' },
  { programs: 'watch', options: '-n,--interval=', joins: true },
  { programs: 'flock', options: '-w,--timeout= -E= -c,--command=ANY', scriptOptions: ['-c'], skips: 1 },
  { programs: 'script', options: '-c,--command=ANY', scriptOptions: ['-c'], skips: 1, opensShell: true },
  { programs: 'strace ltrace', options: '-e= -o= -p= -s= -u= -E= -P=' },
  { programs: 'chroot', options: '--userspec= --groups=', skips: 1, opensShell: true, categories: ['shell'] },
  { programs: 'nsenter unshare', options: '-t,--target= -S= -G=', opensShell: true, categories: ['shell'] },
  { programs: 'systemd-run', options: '-u,--unit= -p,--property= -E,--setenv= --uid= --slice=', alsoChanges: true },
  { programs: 'parallel', options: '-j,--jobs=', joins: true, alsoChanges: true },
  {
    programs: 'ssh',
    options: '-b= -c= -D= -E= -F= -i= -J= -L= -l= -m= -O= -o= -p= -R= -S= -W= -w=',
    skips: 1,
    joins: true,
    opensShell: true,
    alsoChanges: true,
  },
  { programs: 'ip', verb: /^(e|ex|exe|exec)$/, skips: 1, categories: ['shell'], alsoChanges: true },
  {
    programs: 'docker podman nerdctl docker-compose podman-compose crictl lxc',
    verb: /^(exec|run)$/,
    options: CONTAINER_OPTIONS,
    scriptOptions: ['--entrypoint'],
    skips: 1,
    opensShell: true,
    categories: ['shell'],
    alsoChanges: true,
  },
  {
    programs: 'kubectl oc k3s microk8s',
    verb: /^(exec|run|debug|rsh)$/,
    options: '-n,--namespace= -c,--container= --context= --image= --target=',
    skips: 1,
    opensShell: true,
    categories: ['shell'],
    alsoChanges: true,
  },
];
