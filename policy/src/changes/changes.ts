import type { Category } from '../categories.ts';
import { list } from '../list.ts';
import { reason } from '../reasons.ts';

/**
 * The category of a program when it is not a read. Every row that applies counts; with none, it is `other`.
 * `when` and `unless` see the arguments joined by spaces, with a space at each end.
 */
export interface Change {
  category: Category;
  /** A name that ends in `-*` or `_*` stands for the programs of that family that no row names. */
  programs: string;
  when?: RegExp;
  unless?: RegExp;
}

function anyOf(words: string): RegExp {
  return new RegExp(` (${list(words).join('|')})[ =]`);
}

const ENGINES = 'docker podman nerdctl';
const KUBECTL = 'kubectl oc k3s microk8s';
const LANGUAGE_PACKAGE_VERBS = anyOf('install i ci add uninstall remove rm update upgrade require get prune audit');

export const CHANGES: Change[] = [
  {
    category: 'filesystem',
    programs: `rm rmdir mv cp ln link unlink mkdir mktemp mkfifo mknod touch truncate fallocate shred install rename tee
      chmod chown chgrp chattr setfacl setfattr setcap chcon restorecon dd ddrescue split csplit patch sponge dos2unix
      tar cpio zip unzip 7z gzip gunzip pigz bzip2 bunzip2 xz unxz zstd unzstd lz4 rsync scp rclone restic borg
      mount umount swapon swapoff mkswap mkfs mke2fs fsck e2fsck resize2fs tune2fs e2label debugfs badblocks fstrim
      xfs_growfs xfs_repair xfs_admin xfs_quota fdisk sfdisk cfdisk gdisk sgdisk parted partprobe growpart wipefs
      blkdiscard blockdev losetup cryptsetup dmsetup mdadm multipath hdparm nvme btrfs zfs zpool exportfs sync
      lvm pvcreate pvremove pvresize pvmove pvchange vgcreate vgremove vgextend vgreduce vgchange vgrename
      lvcreate lvremove lvextend lvreduce lvresize lvchange lvconvert lvrename logrotate tmpwatch systemd-tmpfiles
      xfs_* ntfsfix fusermount e4defrag partx kpartx zramctl drbdadm gluster ceph rbd quotaon quotaoff quotacheck
      unrar gzexe chflags mkdosfs lvmdevices vgcfgrestore iscsiadm updatedb setquota edquota vi vim nvim nano ed ex emacs sudoedit`,
  },
  { category: 'filesystem', programs: 'uniq xxd', when: / (-|[^-\s]\S*) [^-\s]\S* $/ },
  { category: 'filesystem', programs: 'perl ruby awk gawk', when: / -[a-z]{0,4}i/ },
  { category: 'filesystem', programs: 'journalctl', when: / --(vacuum|rotate|flush)/ },
  { category: 'filesystem', programs: 'curl', when: / (-[A-Za-z]{0,6}[oO]|--output|--remote-name) (?!\/dev\/null|- )/ },
  { category: 'filesystem', programs: 'wget', unless: /O ?- |--spider|O \/dev\/null/ },
  { category: 'filesystem', programs: 'tcpdump', when: anyOf('-w') },
  { category: 'filesystem', programs: 'openssl', when: anyOf('-out -keyout') },
  { category: 'filesystem', programs: 'ssh-keygen' },
  { category: 'filesystem', programs: 'dpkg-deb', when: / (-[xXbeR]|--(extract|build))/ },
  { category: 'filesystem', programs: 'yq', when: / (-[a-z]{0,4}i|--in-?place)/ },
  {
    category: 'filesystem',
    programs: 'git',
    when: anyOf(`add am apply checkout switch restore reset revert clean commit merge rebase cherry-pick pull clone init
      stash rm mv gc prune branch tag worktree submodule config reflog`),
  },
  { category: 'filesystem', programs: `${ENGINES} ${KUBECTL}`, when: anyOf('cp volume --volumes pvc pv save export') },

  {
    category: 'service',
    programs: `systemctl service invoke-rc.d update-rc.d chkconfig rc-service rc-update initctl sv supervisorctl monit pm2
      kill pkill killall skill renice reboot shutdown poweroff halt init telinit kexec loginctl machinectl systemd-run
      nginx apachectl apache2ctl httpd apache2 a2ensite a2dissite a2enmod a2dismod caddy haproxy varnishadm php-fpm sshd
      postfix postsuper postqueue rabbitmqctl gitlab-ctl pg_ctl pg_ctlcluster crontab virsh lxc pcs crm nomad consul
      qm pct incus runc openrc s6-svc start-stop-daemon systemd-inhibit exim dovecot doveadm unbound-control rndc argocd flux
      ${ENGINES} docker-compose podman-compose crictl ctr ${KUBECTL} kubeadm helm`,
  },
  { category: 'service', programs: 'fuser', when: / (-[a-z]{0,6}k|--kill)/ },

  {
    category: 'package',
    programs: `apt apt-get apt-mark apt-key apt-cache aptitude add-apt-repository dpkg dpkg-reconfigure do-release-upgrade
      unattended-upgrade unattended-upgrades update-alternatives alternatives yum dnf microdnf yum-config-manager rpm
      zypper apk pacman snap flatpak brew pip pipx uv poetry conda gem cpan npm yarn pnpm composer dkms
      dpkg-* apt-* rpmkeys rpmdb rpm-ostree emerge nix nix-* opkg nala gdebi tasksel cpanm subscription-manager`,
  },
  { category: 'package', programs: 'cargo go bundle', when: LANGUAGE_PACKAGE_VERBS },
  { category: 'package', programs: 'python', when: / -m pip / },

  {
    category: 'network',
    programs: `iptables ip6tables iptables-nft iptables-legacy iptables-restore ip6tables-restore ebtables arptables nft
      ipset ipvsadm ufw firewall-cmd fail2ban-client conntrack ip ifconfig ifup ifdown route arp bridge brctl tc ethtool
      nmcli netplan networkctl resolvectl systemd-resolve dhclient iw iwconfig wg wg-quick openvpn ipsec tailscale
      curl wget http nc ncat netcat socat telnet ssh scp sftp ftp lftp ssh-copy-id ssh-keyscan rclone ping ping6 arping
      fping hping3 traceroute traceroute6 tracepath mtr dig nslookup host drill whois nmap tcpdump tshark ngrep iperf ab
      wrk grpcurl ntpdate showmount rpcinfo snmpwalk snmpget ldapsearch mail sendmail swaks certbot aws gcloud az gsutil
      iptables-* ip6tables-* ovs-* ovn-* vtysh birdc swanctl shorewall ifenslave teamdctl wpa_cli dhcpcd nsupdate delv kdig
      aria2c axel lynx w3m links httpie https tftp mosh smbclient masscan tcping tcptraceroute nping siege hey websocat
      ldapmodify ldapadd snmpset mailx s3cmd gh doctl hcloud openstack ansible ansible-playbook`,
  },
  { category: 'network', programs: 'chronyc pg_isready', when: / (-h|--host)/ },
  { category: 'network', programs: 'ipmitool', when: / -H/ },
  { category: 'network', programs: 'ntpq', when: / [\w-]+\.[\w.-]+ / },
  { category: 'network', programs: 'ss', when: / (-[A-Za-z]{0,8}K|--kill)/ },
  { category: 'network', programs: 'sysctl', when: / net[./]/ },
  { category: 'network', programs: 'rsync mount', when: / [^\s/:]+:/ },
  { category: 'network', programs: 'openssl', when: anyOf('s_client s_server s_time ocsp') },
  { category: 'network', programs: 'getent', when: anyOf('a?hosts(v[46])?') },
  { category: 'network', programs: 'git', when: anyOf('fetch pull push clone ls-remote') },
  { category: 'network', programs: 'rpm openssl', when: / (https?|ftp):/ },
  { category: 'network', programs: 'systemctl hostnamectl timedatectl loginctl', when: / (-H|--host)/ },
  { category: 'network', programs: ENGINES, when: /^ (network|-H|--host|login|push)\b/ },
  { category: 'network', programs: KUBECTL, when: anyOf('port-forward proxy --server -s networkpolicy netpol') },

  {
    category: 'db',
    programs: `psql pgcli pg_dump pg_dumpall pg_restore pg_basebackup pg_ctl pg_ctlcluster pg_dropcluster pg_resetwal
      pgbench pgbackrest patronictl repmgr createdb dropdb createuser dropuser vacuumdb reindexdb mysql mariadb mysqladmin
      mariadb-admin mysqldump mariadb-dump mysqlcheck mysqlimport mysqlbinlog mysqlshow mysqlsh xtrabackup redis-cli
      valkey-cli mongo mongosh mongodump mongorestore mongoexport mongoimport sqlite sqlcmd sqlplus cqlsh nodetool
      clickhouse clickhouse-client influx cockroach etcdctl pg_* pg_isready pt-* mysql_* mariadb-* mariabackup mysqlpump mycli
      redis-* valkey-* keydb-cli mongostat mongotop clusterdb barman wal-g duckdb cypher-shell dbmate flyway liquibase`,
  },

  {
    category: 'user',
    programs: `useradd userdel usermod adduser deluser groupadd groupdel groupmod addgroup delgroup passwd chpasswd
      gpasswd chage chsh chfn newusers visudo vipw vigr faillock faillog pam_tally2 lastlog htpasswd smbpasswd ssh-copy-id
      chgpasswd pwconv pwunconv grpconv grpunconv pwck grpck groupmems homectl realm ipa authselect pam-auth-update`,
  },

  {
    category: 'secret',
    programs: 'printenv history vault pass sops ansible-vault keyctl gcore systemd-creds op bw gopass bao secret-tool',
  },
  { category: 'secret', programs: 'set', when: /^ +$/ },
  { category: 'secret', programs: 'export declare typeset', unless: /=/ },
  { category: 'secret', programs: 'gpg', when: / (--export-secret|--decrypt|-d )/ },
  { category: 'secret', programs: 'openssl', when: anyOf('rsa ec dsa pkey pkcs8 pkcs12') },
  { category: 'secret', programs: KUBECTL, when: /[ ,]secrets?[ ,/.]| create token | set env .*--list|\/secrets\b/i },
  { category: 'secret', programs: 'kubeadm', when: anyOf('token') },
  { category: 'secret', programs: ENGINES, when: anyOf('secret inspect join-token unlock-key') },
  {
    category: 'secret',
    programs: 'aws gcloud az',
    when: /secret|token|credentials|password|--with-decryption|configure get/,
  },
  { category: 'secret', programs: 'gh doctl', when: anyOf('token --show-token') },
  { category: 'secret', programs: 'ceph', when: anyOf('auth config-key') },
  { category: 'secret', programs: 'lxc incus', when: / config (show|get) / },
  { category: 'secret', programs: 'yq', when: /\b(str)?env(subst)?\b/ },
  { category: 'secret', programs: 'git', when: / credential/ },
  { category: 'secret', programs: 'terraform tofu', when: anyOf('output show pull') },
  { category: 'secret', programs: 'dmsetup', when: / --showkeys/ },
  { category: 'secret', programs: 'cryptsetup', when: / --dump-(master|volume)-key/ },
  { category: 'secret', programs: 'ip', when: / x(f|fr|frm)? s/ },
  { category: 'secret', programs: 'pm2', when: anyOf('env jlist prettylist') },

  {
    category: 'shell',
    programs: `python pypy perl ruby irb node nodejs deno bun php lua luajit tclsh expect Rscript java jshell groovy pwsh
      npx make rake rails source . trap alias hash enable at batch ansible ansible-playbook salt salt-call puppet chef-client
      terraform tofu gdb bpftrace screen tmux parallel run-parts vi vim nvim ed ex emacs`,
  },
  {
    category: 'shell',
    programs: 'npm yarn pnpm composer cargo go bundle uv poetry',
    when: anyOf('run exec start test dlx'),
  },
  { category: 'shell', programs: 'export declare typeset readonly', when: /=/ },
  { category: 'shell', programs: 'crontab', unless: anyOf('-r -l') },
  {
    category: 'shell',
    programs: 'git',
    when: /^( -C \S+)? (-c|--config-env|--exec-path)|--(upload|receive)-pack| (foreach|bisect run|difftool) /,
  },
  { category: 'shell', programs: 'tar', when: / (--to-command|--checkpoint-action|--use-compress-program|-I )/ },
  { category: 'shell', programs: 'apt apt-get', when: /(Pre|Post)-Invoke/i },
  { category: 'shell', programs: 'psql mysql mariadb sqlite', when: /\\!|[.;\s](shell|system) |(TO|FROM) PROGRAM/i },
  { category: 'shell', programs: 'rsync', when: / (-[a-z]{0,8}e|--rsh|--rsync-path)[ =](?!ssh( -p ?\d+)? [^-])/ },
  { category: 'shell', programs: 'scp sftp', when: / -S|([Pp]roxy|[Ll]ocal)[Cc]ommand/ },
  { category: 'shell', programs: 'tcpdump', when: / -z/ },
  { category: 'shell', programs: 'zip', when: / (-TT|--unzip-command)/ },
  { category: 'shell', programs: 'man', when: / (-[PHC]|--(pager|html|config))/ },
  {
    category: 'shell',
    programs: 'nc ncat netcat socat ssh',
    when: / (-e|--exec|--sh-exec) |(EXEC|SYSTEM):|(Proxy|Local)Command/i,
  },
];

/** The read that does the job of a program that is never one. */
export const INSTEAD = new Map(
  Object.entries({
    'less more view vi vim nano': reason('policy.instead.pager'),
    'htop btop': reason('policy.instead.top'),
    watch: reason('policy.instead.watch'),
    ldd: reason('policy.instead.ldd'),
    xargs: reason('policy.instead.xargs'),
  }).flatMap(([programs, hint]) => list(programs).map((program) => [program, hint])),
);
