import { atMost, matching, nothing, refuse, text, type ReadRule, type Usage } from '../reads/rule.ts';
import { reason } from '../reasons.ts';

const LVM_REPORT = `-a,--all -o,--options= -O,--sort=ANY -S,--select= -v,--verbose --units= --noheadings --nosuffix --separator=
  --segments --reportformat= --readonly`;
const named: Usage = { operands: text };

/** Disks, filesystems, LVM and RAID. */
export const storage: ReadRule[] = [
  {
    program: 'lsblk',
    options: `-a,--all -b,--bytes -d,--nodeps -D,--discard -e,--exclude= -I,--include= -f,--fs -i,--ascii -J,--json
      -l,--list -m,--perms -n,--noheadings -o,--output= -O,--output-all -p,--paths -P,--pairs -r,--raw
      -s,--inverse -S,--scsi -t,--topology -x,--sort= -T,--tree[=] -M,--merge -z,--zoned -w,--width=
      -A,--noempty`,
    operands: text,
    reads: ['lsblk -o NAME,SIZE /dev/sda'],
  },
  {
    program: 'blkid',
    needs: ['devices'],
    options: `-o,--output= -s,--match-tag= -t,--match-token= -l,--list-one -L,--label= -U,--uuid= -p,--probe
      -i,--info -k,--list-filesystems`,
    writes: '-g -c,--cache-file= -w=',
    operands: text,
    reads: ['blkid -s UUID -o value /dev/sda1'],
  },
  {
    program: 'findmnt',
    options: `-A,--all -b,--bytes -D,--df -J,--json -l,--list -n,--noheadings -o,--output= -O,--options= -P,--pairs
      -r,--raw -R,--submounts -s,--fstab -S,--source= -T,--target= -M,--mountpoint= -t,--types=
      -u,--notruncate -x,--verify --verbose --real -m,--mtab -k,--kernel -a,--ascii -e,--evaluate
      -f,--first-only -i,--invert -U,--uniq --pseudo --tree --output-all`,
    operands: text,
    reads: ['findmnt -T /var/lib', 'findmnt --verify'],
  },
  {
    program: 'mount',
    options: '-l,--show-labels -t,--types= -v',
    reads: ['mount', 'mount -t nfs4'],
    asks: { 'mount -a': ['filesystem'], 'mount /data': ['filesystem'] },
  },
  {
    program: 'swapon',
    options: '-s,--summary --show[=] --noheadings --raw --bytes',
    reads: ['swapon --show'],
    asks: { 'swapon -a': ['filesystem'] },
  },
  { program: 'zramctl', options: '-b,--bytes -n,--noheadings --raw --output-all -o,--output=', reads: ['zramctl'] },
  {
    program: 'losetup',
    needs: ['devices'],
    options: '-a,--all -l,--list -J,--json -n,--noheadings -O,--output= -j,--associated= --raw --output-all',
    reads: ['losetup -a'],
    asks: { 'losetup -D': ['filesystem'] },
  },
  {
    program: 'fdisk',
    needs: ['devices'],
    options: '-l,--list --bytes -o,--output=',
    needsOneOf: '-l',
    operands: text,
    reads: ['fdisk -l /dev/sda'],
    asks: { 'fdisk /dev/sda': ['filesystem'] },
  },
  {
    program: 'gdisk',
    needs: ['devices'],
    options: '-l',
    needsOneOf: '-l',
    optionsFirst: true,
    operands: atMost(1, text),
    reads: ['gdisk -l /dev/sda'],
  },
  {
    program: 'sgdisk',
    needs: ['devices'],
    options: '-p,--print',
    needsOneOf: '-p',
    operands: atMost(1, text),
    reads: ['sgdisk -p /dev/sda'],
  },
  {
    program: 'parted',
    needs: ['devices'],
    options: '-l,--list -s,--script -m,--machine',
    operands: matching(/^(\/dev\/[\w/-]+|print|free|unit|s|B|[kMGT]i?B)$/),
    inspect: (call) => (call.has('-l') || call.operands.includes('print') ? {} : refuse(reason('policy.parted'))),
    reads: ['parted -l', 'parted -s /dev/sda unit GiB print free'],
    asks: { 'parted /dev/sda print rm 1': ['filesystem'] },
  },
  {
    program: 'blockdev',
    needs: ['devices'],
    options: '--report --getsize64 --getsz --getro --getra --getss --getpbsz --getbsz',
    operands: text,
    reads: ['blockdev --getsize64 /dev/sda'],
    asks: { 'blockdev --setro /dev/sda': ['filesystem'] },
  },
  {
    program: 'smartctl',
    needs: ['devices'],
    options: `-a,--all -x,--xall -H,--health -i,--info -A,--attributes -c,--capabilities -l,--log= -d,--device= -j,--json[=]
      --scan --scan-open`,
    // Some logs take an argument that sets or resets something.
    values: { '-l': /^(x?error|x?selftest|selective|directory|devstat|scttemp|scterc|ssd|background)$/ },
    operands: atMost(1, text),
    reads: ['smartctl -H -l error /dev/sda'],
    asks: { 'smartctl -t long /dev/sda': ['other'], 'smartctl -l scterc,70,70 /dev/sda': ['other'] },
  },
  { program: 'hdparm', needs: ['devices'], options: '-I -i -C -g', operands: text, reads: ['hdparm -I /dev/sda'] },
  {
    program: 'nvme',
    needs: ['devices'],
    subcommands: {
      'list list-subsys smart-log error-log id-ctrl id-ns': {
        options: '-o,--output-format= -H -e,--log-entries=',
        operands: atMost(1, text),
      },
    },
    reads: ['nvme smart-log /dev/nvme0'],
    asks: { 'nvme format /dev/nvme0n1': ['filesystem'] },
  },
  {
    program: 'lvs vgs pvs',
    needs: ['devices'],
    options: LVM_REPORT,
    operands: text,
    reads: ['lvs -a -o +devices', 'vgs --units g'],
    asks: { "lvs --config 'log/file=/etc/x'": ['other'] },
  },
  {
    program: 'lvdisplay vgdisplay pvdisplay',
    needs: ['devices'],
    options: `${LVM_REPORT} -m,--maps -c,--colon -C,--columns -s,--short`,
    operands: text,
    reads: ['lvdisplay -m vg0/root'],
  },
  {
    program: 'lvscan pvscan lvmdiskscan',
    needs: ['devices'],
    options: '-v',
    reads: ['lvscan'],
    asks: { 'pvscan --cache': ['other'] },
  },
  {
    program: 'dmsetup',
    needs: ['devices'],
    subcommands: {
      'ls info status deps table': {
        options: '--tree -c,-C,--columns --target=',
        reveals: '--showkeys',
        operands: text,
      },
    },
    reads: ['dmsetup ls --tree'],
    asks: { 'dmsetup table --showkeys': ['secret'], 'dmsetup remove x': ['filesystem'] },
  },
  {
    program: 'cryptsetup',
    needs: ['devices'],
    subcommands: { 'status luksDump isLuks luksUUID': { operands: atMost(1, text) } },
    reads: ['cryptsetup status data'],
  },
  {
    program: 'mdadm',
    needs: ['devices'],
    options: '-D,--detail -E,--examine -Q,--query -s,--scan -b,--brief -v,--verbose -Y,--export --detail-platform',
    needsOneOf: '-D -E -Q --detail-platform',
    operands: text,
    reads: ['mdadm --detail /dev/md0', 'mdadm -D --scan'],
    asks: { 'mdadm --detail /dev/md0 --fail /dev/sda1': ['filesystem'], 'mdadm --scan': ['filesystem'] },
  },
  {
    program: 'multipath',
    needs: ['devices', 'unixSocket', 'netlink'],
    options: '-l -t -v=',
    needsOneOf: '-l -t',
    operands: text,
    reads: ['multipath -ll', 'multipath -t'],
    asks: { multipath: ['filesystem'] },
  },
  {
    program: 'iscsiadm',
    needs: ['devices', 'unixSocket', 'netlink'],
    options: '-m,--mode= -P,--print=',
    values: { '-m': /^(session|node|iface|host)$/ },
    reads: ['iscsiadm -m session -P 3'],
  },
  {
    program: 'tune2fs',
    needs: ['devices'],
    options: '-l',
    needsOneOf: '-l',
    operands: atMost(1, text),
    reads: ['tune2fs -l /dev/sda1'],
    asks: { 'tune2fs -l -m 1 /dev/sda1': ['filesystem'] },
  },
  {
    program: 'dumpe2fs',
    needs: ['devices'],
    options: '-h -b',
    operands: atMost(1, text),
    reads: ['dumpe2fs -h /dev/sda1'],
  },
  { program: 'xfs_info', needs: ['devices'], operands: atMost(1, matching(/^[\w/.-]+$/)), reads: ['xfs_info /data'] },
  {
    program: 'btrfs',
    needs: ['devices'],
    subcommands: {
      'filesystem fi': { subcommands: { 'show df usage du': { options: '-h -H -b -T -s -m -d', operands: text } } },
      'device dev': { subcommands: { 'stats usage': { options: '-c', operands: text } } },
      'subvolume subvol sub': {
        subcommands: { 'list show get-default': { options: '-a -p -t -s -o', operands: text } },
      },
      'scrub balance replace': { subcommands: { status: named } },
      qgroup: { subcommands: { show: named } },
    },
    reads: ['btrfs fi df /', 'btrfs scrub status /'],
    asks: { 'btrfs device stats -z /': ['filesystem'] },
  },
  {
    program: 'zpool',
    needs: ['devices'],
    subcommands: {
      'status list iostat get history events': {
        options: '-v -x -g -H -p -P -L -l -t -s -D -y -o= -T=',
        runs: '-c=',
        operands: text,
      },
    },
    reads: ['zpool status -xv', 'zpool iostat -v 1 3'],
    asks: { 'zpool scrub tank': ['filesystem'] },
  },
  {
    program: 'zfs',
    needs: ['devices'],
    subcommands: { 'list get holds userspace': { options: '-H -p -r -d= -o= -s= -S= -t=', operands: text } },
    reads: ['zfs list -t snapshot'],
    asks: { 'zfs destroy tank/a': ['filesystem'] },
  },
  {
    program: 'quota repquota',
    needs: ['devices'],
    options: '-a,--all -u,--user -g,--group -s,--human-readable -v,--verbose',
    operands: text,
    reads: ['repquota -as'],
  },
  {
    program: 'nfsstat',
    options: '-c -s -m -n -r -l -v -3 -4 -o=',
    reads: ['nfsstat -m'],
    asks: { 'nfsstat -z': ['other'] },
  },
  { program: 'nfsiostat', operands: text, reads: ['nfsiostat 1 3'] },
  { program: 'exportfs', options: '-v -s', reads: ['exportfs -v'], asks: { 'exportfs -ra': ['filesystem'] } },
  {
    program: 'showmount',
    needs: ['network', 'unixSocket'],
    options: '-e,--exports -a,--all -d',
    operands: atMost(1, matching(/^(localhost|127\.0\.0\.1)$/)),
    reads: ['showmount -e'],
    asks: { 'showmount -e nas': ['network'] },
  },
  {
    program: 'udevadm',
    subcommands: { info: { options: '-q,--query= -n,--name= -p,--path= -a', operands: text } },
    reads: ['udevadm info -n sda'],
  },
  {
    program: 'sfdisk',
    needs: ['devices'],
    options: '-l,--list -d,--dump -J,--json -F,--list-free --bytes',
    needsOneOf: '-l -d -J -F',
    operands: text,
    reads: ['sfdisk -d /dev/sda'],
    asks: { 'sfdisk /dev/sda': ['filesystem'] },
  },
  {
    program: 'lvm',
    needs: ['devices'],
    subcommands: { 'lvs vgs pvs lvdisplay vgdisplay pvdisplay': { options: LVM_REPORT, operands: text }, version: {} },
    reads: ['lvm lvs -a'],
    asks: { lvm: ['filesystem'] },
  },
  { program: 'arc_summary', options: '-a -d -s=', reads: ['arc_summary -s arc'] },
  {
    program: 'ceph',
    needs: ['network', 'unixSocket'],
    options: '-s,--status -f,--format=',
    operands: nothing,
    subcommands: {
      'status versions quorum_status': {},
      'health df': { operands: atMost(1, matching(/^detail$/)) },
      osd: {
        subcommands: {
          'tree stat status perf dump': {},
          df: { operands: atMost(1, matching(/^tree$/)) },
          pool: { subcommands: { 'ls stats': { operands: atMost(1, matching(/^detail$/)) } } },
        },
      },
      'mon pg mds fs crash': { subcommands: { 'stat status ls': {} } },
    },
    // With no command, it takes commands from its input.
    inspect: (call) => (call.subcommands.length > 0 || call.has('-s') ? {} : refuse(reason('policy.ceph'))),
    reads: ['ceph -s', 'ceph osd df tree', 'ceph health detail'],
    asks: { 'ceph osd out 1': ['filesystem'], 'echo osd out 1 | ceph': ['filesystem'] },
  },
  {
    program: 'gluster',
    needs: ['network', 'unixSocket'],
    subcommands: { 'volume peer pool': { subcommands: { 'status info list': { operands: atMost(1, text) } } } },
    reads: ['gluster volume status'],
  },
  {
    program: 'drbdadm',
    needs: ['devices', 'unixSocket', 'netlink'],
    subcommands: { 'status role cstate dstate': { operands: atMost(1, text) } },
    reads: ['drbdadm status'],
  },
  {
    program: 'wipefs',
    needs: ['devices'],
    options: '-n,--no-act -J,--json -p,--parsable -O,--output=',
    operands: text,
    reads: ['wipefs /dev/sdb'],
    asks: { 'wipefs -a /dev/sdb': ['filesystem'], 'wipefs -o 0x438 /dev/sdb': ['filesystem'] },
  },
];
