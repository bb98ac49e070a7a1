// The system calls that a read may make. It is a positive list, so a call that a later kernel adds is refused too.
import type { Need } from '@nythronix/policy/reads/needs';
import type { Cpu } from '../system/syscallNumbers.ts';
import { ALLOW, compileFilter, failWith, type Filter, type FilterRule, OWN_PID, type Test } from './bpf.ts';

export interface FilterOptions {
  needs: readonly Need[];
  /** Landlock decides which files may be written. Without it, none may. */
  hasLandlock: boolean;
  /** Landlock keeps signals inside the read. Without it, a program may signal only itself and its group. */
  scopesSignals: boolean;
}

const [EPERM, ENOTTY, EROFS, ENOSYS] = [1, 25, 30, 38];

/** They touch only the caller, only look, or use a descriptor that is already open. */
const HARMLESS = `read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range dup dup2
  dup3 pipe pipe2 sendfile splice tee copy_file_range readahead fadvise64 fsync fdatasync flock
  stat lstat fstat newfstatat statx statfs fstatfs readlink readlinkat getdents getdents64
  getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr name_to_handle_at getcwd chdir fchdir umask
  brk mmap munmap mremap mprotect madvise mincore msync mlock munlock membarrier get_mempolicy set_mempolicy mbind
  pkey_alloc pkey_free pkey_mprotect
  poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd eventfd2
  signalfd signalfd4 timerfd_create timerfd_settime timerfd_gettime inotify_init inotify_init1 inotify_add_watch
  inotify_rm_watch futex futex_waitv set_robust_list set_tid_address rseq arch_prctl restart_syscall
  rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigtimedwait rt_sigsuspend sigaltstack pause alarm
  nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getitimer setitimer timer_create
  timer_settime timer_gettime timer_getoverrun timer_delete
  fork vfork execve execveat exit exit_group wait4 waitid pidfd_open getpgid getpgrp getsid getpid getppid gettid
  getuid geteuid getgid getegid getresuid getresgid getgroups capget getrlimit setrlimit getrusage getpriority ioprio_get
  sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_getattr sched_get_priority_max
  sched_get_priority_min sched_rr_get_interval getcpu uname sysinfo getrandom seccomp landlock_create_ruleset
  landlock_add_rule landlock_restrict_self
  getsockname getpeername getsockopt sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg shutdown`;
/** They change nothing without a capability that no read holds. */
const POWERLESS = `setuid setgid setreuid setregid setresuid setresgid setfsuid setfsgid setgroups capset adjtimex
  clock_adjtime`;
/** Landlock keeps these inside the read's own folder. */
const LANDLOCKED = 'creat mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate';
/** Landlock does not govern these, or not in every version. */
const FILE_CHANGES = `chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat truncate setxattr
  lsetxattr fsetxattr removexattr lremovexattr fremovexattr link linkat symlink symlinkat mknod mknodat`;
/** They are refused in any case. This has them say so plainly, where the rest claim not to exist. */
const FORBIDDEN = `kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo ptrace process_vm_readv process_vm_writev socket
  socketpair connect bind listen setsockopt setsid setpgid clone unshare setns mount umount2 chroot pivot_root swapon swapoff
  reboot sethostname setdomainname settimeofday clock_settime init_module finit_module delete_module syslog prlimit64
  setpriority ioprio_set sched_setaffinity sched_setscheduler sched_setparam sched_setattr fcntl prctl shmget shmat shmctl
  semget semop semtimedop semctl msgget msgsnd msgrcv msgctl mq_open mq_unlink add_key request_key keyctl bpf
  open_by_handle_at quotactl`;

const [O_WRONLY, O_RDWR, O_ACCMODE, O_CREAT, O_TRUNC] = [1, 2, 3, 0x40, 0x200];
const W_OK = 2;
const [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK] = [1, 2, 10, 16];
const [SOCK_STREAM, SOCK_SEQPACKET, SOCK_TYPE_MASK] = [1, 5, 0xf];
/** Route, socket diagnostics, xfrm, audit, netfilter, uevent and generic. Each wants a capability for any change. */
const NETLINK_PROTOCOLS = [0, 4, 6, 9, 12, 15, 16];
const NETLINK_ADDRESS_BYTES = 12;
const CLONE_NEW_NAMESPACES = 0x7e020000;
/** F_SETOWN and F_SETOWN_EX aim SIGIO at any process, F_SETLEASE stalls other openers, F_SET_RW_HINT marks a file. */
const CHANGING_FCNTLS = [8, 15, 1024, 1036];
/** Set on a terminal, it aims SIGIO at whoever is using that. */
const [F_SETFL, O_ASYNC] = [4, 0x2000];
/** It acts on other processes. */
const PR_SCHED_CORE = 62;
/** IPT_SO_SET_REPLACE and IPT_SO_SET_ADD_COUNTERS, and IPVS's commands after them. */
const FIREWALL_OPTIONS = [64, 65, ...Array.from({ length: 16 }, (_, index) => 1152 + index)];
const READING_IOCTLS = [
  // TCGETS, TCGETS2, TIOCGPGRP, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
  0x5401, 0x802c542a, 0x540f, 0x5413, 0x541b, 0x5421, 0x5450, 0x5451,
  // FIGETBSZ, FS_IOC_GETFLAGS, FS_IOC_GETVERSION, FS_IOC_FSGETXATTR, FS_IOC_FIEMAP
  2, 0x80086601, 0x80087601, 0x801c581f, 0xc020660b,
  // BLKROGET, BLKGETSIZE, BLKSSZGET, BLKGETSIZE64, and the four NS_GET requests
  0x125e, 0x1260, 0x1268, 0x80081272, 0xb701, 0xb702, 0xb703, 0xb704,
  // SIOCGIF: NAME, CONF, FLAGS, ADDR, DSTADDR, BRDADDR, NETMASK, METRIC, MTU, HWADDR, INDEX, TXQLEN, MAP. SIOCGSKNS.
  0x8910, 0x8912, 0x8913, 0x8915, 0x8917, 0x8919, 0x891b, 0x891d, 0x8921, 0x8927, 0x8933, 0x8942, 0x8970, 0x894c,
];
/** SIOCETHTOOL, SIOCGIFBR and SIOCDEVPRIVATE, whose changes need CAP_NET_ADMIN. */
const INTERFACE_IOCTLS = [0x8946, 0x8940, 0x89f0];
/** SYNC and the GET commands, then those of XFS. A request's low byte is the kind of quota. */
const READING_QUOTACTLS = [0x800001, 0x800004, 0x800005, 0x800007, 0x800009, 0x5803, 0x5805, 0x5807, 0x5808, 0x5809];

const is = (argument: number, ...oneOf: number[]): Test => ({ argument, oneOf });
const bits = (argument: number, mask: number, ...oneOf: number[]): Test => ({ argument, mask, oneOf });
const allow = (calls: string, ...tests: Test[]): FilterRule => ({ calls, tests, verdict: ALLOW });
const refuse = (errno: number, calls: string, ...tests: Test[]): FilterRule => ({
  calls,
  tests,
  verdict: failWith(errno),
});
const when = (condition: boolean, ...rules: FilterRule[]): FilterRule[] => (condition ? rules : []);

/** Each driver has requests of its own, so they can't be listed. Those that change a file or a terminal can. */
const DEVICE_RULES = [
  // By their type: 'f' for file systems, 'T' for terminals.
  refuse(ENOTTY, 'ioctl', bits(1, 0xff00, 0x6600, 0x5400)),
  // FS_IOC_FSSETXATTR, FS_IOC_SETVERSION, FS_IOC_SETFSLABEL, FIFREEZE, FITRIM and FS_IOC_SHUTDOWN.
  refuse(ENOTTY, 'ioctl', is(1, 0x401c5820, 0x40087602, 0x41009432, 0xc0045877, 0xc0185879, 0x8004587d)),
  allow('ioctl'),
  allow('quotactl', bits(0, 0xffffff00, ...READING_QUOTACTLS.map((command) => command * 0x100))),
];

export function readFilter(cpu: Cpu, options: FilterOptions): Filter {
  const { needs, hasLandlock } = options;
  const rules = [
    ...openRules('open', 1, options),
    ...openRules('openat', 2, options),
    ...when(
      needs.includes('optionalCache'),
      refuse(EROFS, 'access', bits(1, W_OK, W_OK)),
      refuse(EROFS, 'faccessat faccessat2', bits(2, W_OK, W_OK)),
    ),
    allow('access faccessat faccessat2'),
    ...signalRules(options),
    ...socketRules(options),
    allow('ioctl', is(1, ...READING_IOCTLS)),
    ...when(needs.includes('network') && !needs.includes('firewall'), allow('ioctl', is(1, ...INTERFACE_IOCTLS))),
    ...when(needs.includes('devices'), ...DEVICE_RULES),
    refuse(ENOTTY, 'ioctl'),
    refuse(EPERM, 'fcntl', is(1, ...CHANGING_FCNTLS)),
    refuse(EPERM, 'fcntl', is(1, F_SETFL), bits(2, O_ASYNC, O_ASYNC)),
    refuse(EPERM, 'prctl', is(0, PR_SCHED_CORE)),
    allow('fcntl prctl'),
    allow('clone', bits(0, CLONE_NEW_NAMESPACES, 0)),
    allow('prlimit64 sched_setaffinity', is(0, 0)),
    allow('prlimit64', is(2, 0), { ...is(2, 0), isUpperHalf: true }),
    allow('setpriority', is(0, 0), is(1, 0)),
    // Read all, the unread size and the buffer's size.
    allow('syslog', is(0, 3, 9, 10)),
    // The STAT, INFO and GET commands.
    allow('shmctl', is(1, 2, 3, 13, 14, 15)),
    allow('msgctl', is(1, 2, 3, 11, 12, 13)),
    allow('semctl', is(2, 2, 3, 11, 12, 13, 14, 15, 18, 19, 20)),
    ...when(needs.includes('descriptors'), allow('kcmp')),
    refuse(EROFS, `open openat ${FILE_CHANGES} ${LANDLOCKED}`),
    refuse(EPERM, FORBIDDEN),
  ];
  // Programs fall back from a call that does not exist. That covers clone3 and openat2, whose flags a filter can't see,
  // and io_uring, which would go round it.
  return compileFilter(cpu, `${HARMLESS} ${POWERLESS} ${hasLandlock ? LANDLOCKED : ''}`, rules, failWith(ENOSYS));
}

function openRules(call: string, flags: number, { needs, hasLandlock }: FilterOptions): FilterRule[] {
  return [
    // O_TRUNC empties a file even if it is opened for reading, which Landlock only stops from its third version.
    allow(call, bits(flags, O_ACCMODE | O_TRUNC | (hasLandlock ? 0 : O_CREAT), 0)),
    ...when(hasLandlock, allow(call, bits(flags, O_ACCMODE, O_WRONLY, O_RDWR))),
    // A filter can't tell /dev/null from another path. So the first is paired with a file size limit of 0, and the
    // second opens nothing: an "error" of 0 answers with descriptor 0.
    ...when(needs.includes('nullDescriptor'), allow(call, is(flags, O_RDWR))),
    ...when(needs.includes('nullDevice'), refuse(0, call, bits(flags, O_ACCMODE | O_TRUNC | O_CREAT, O_RDWR))),
  ];
}

function signalRules({ scopesSignals }: FilterOptions): FilterRule[] {
  if (scopesSignals) return [allow('kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal')];
  return [allow('kill tgkill', is(0, 0, OWN_PID)), allow('kill', is(1, 0))];
}

function socketRules({ needs, hasLandlock }: FilterOptions): FilterRule[] {
  const [hasNetwork, hasUnix] = [needs.includes('network'), needs.includes('unixSocket')];
  const hasSockets = hasNetwork || hasUnix || needs.includes('netlink');
  return [
    // Binding a Unix socket makes a file, which only Landlock can stop. So without it a program gets Unix sockets or
    // bind, never both. A client does without a name, and is told that it has one, unless it is netlink's.
    ...when(!hasLandlock && hasUnix, refuse(EPERM, 'bind', is(2, NETLINK_ADDRESS_BYTES)), refuse(0, 'bind')),
    // A pair of datagram sockets could send to any named socket.
    ...when(
      hasLandlock || !hasSockets,
      allow('socketpair', is(0, AF_UNIX), bits(1, SOCK_TYPE_MASK, SOCK_STREAM, SOCK_SEQPACKET)),
    ),
    ...when(hasNetwork, allow('socket', is(0, AF_INET, AF_INET6))),
    ...when(hasUnix, allow('socket socketpair', is(0, AF_UNIX))),
    // Looking up a name asks the kernel for the machine's own addresses.
    ...when(hasNetwork || needs.includes('netlink'), allow('socket', is(0, AF_NETLINK), is(2, ...NETLINK_PROTOCOLS))),
    ...when(needs.includes('firewall'), refuse(EPERM, 'setsockopt', is(1, 0, 41), is(2, ...FIREWALL_OPTIONS))),
    ...when(hasSockets, allow('connect bind setsockopt')),
  ];
}
