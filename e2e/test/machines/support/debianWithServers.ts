import { hash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { addPackages, makeDebian } from './debianRoot.ts';

const PACKAGES = `acl attr bc binutils bridge-utils bsdextrautils btrfs-progs busybox bzip2 chrony conntrack cron
  cryptsetup-bin debsums dmidecode dmsetup efibootmgr ethtool fdisk file gawk gdisk git haproxy hdparm iproute2 ipset
  iptables ipvsadm iw jq kmod libcap2-bin lsb-release lshw lsof lsscsi lvm2 lz4 mdadm ncal net-tools nftables nginx numactl
  nvme-cli openssh-client openssl parted pciutils procps psmisc quota ripgrep smartmontools sudo sysstat systemd tree tzdata
  udev unzip usbutils util-linux-extra wireguard-tools xfsprogs xxd xz-utils zstd acct acpi ipcalc man-db rfkill`.split(
  /\s+/,
);
const SERVERS =
  `bind9 bind9-utils caddy cloud-init curl logrotate mariadb-server multipath-tools nfs-kernel-server php-cli php-fpm
  postfix postgresql rabbitmq-server redis-server bind9-dnsutils bind9-host iputils-ping iputils-tracepath netcat-openbsd
  traceroute wget`.split(/\s+/);

/** A Debian with the programs of the read rules. It is made once, and kept. */
export async function debianWithServers() {
  const root = join(
    CHECKOUT,
    'node_modules/.cache/read-examples',
    hash('sha256', [PACKAGES, SERVERS].join()).slice(0, 12),
  );
  if (existsSync(`${root}.done`)) return root;
  rmSync(root, { recursive: true, force: true });
  mkdirSync(root, { recursive: true });
  await makeDebian(root, PACKAGES);
  await addPackages(root, SERVERS);
  writeFileSync(`${root}.done`, '');
  return root;
}
