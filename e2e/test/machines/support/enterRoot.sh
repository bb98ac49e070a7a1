#!/bin/bash
# Runs in new namespaces. Makes $1 the root of a test host, and becomes its first process.
# An empty folder gets a small system in memory, which borrows this machine's /usr read-only.
set -euo pipefail
root=$1
hostname test-host
"$IP" link set lo up

if [[ -d $root/usr ]]; then
  mount --bind "$root" "$root"
  cd "$root"
else
  mount -t tmpfs -o mode=755 none "$root"
  cd "$root"
  mkdir -p usr etc opt proc dev run root var/{lib,log} tmp
  chmod 1777 tmp
  mount -o rbind,ro /usr usr
  [[ ! -w usr/bin ]]
  mount -t tmpfs -o mode=755 none usr/local
  mkdir usr/local/bin
  ln -s usr/{bin,sbin,lib,lib64} .
  printf '%s\n' root:x:0:0::/root:/bin/bash visitor:x:1500:1500::/tmp:/bin/bash >etc/passwd
  printf '%s\n' root:x:0: adm:x:4: visitor:x:1500: >etc/group
fi

hostname >etc/hostname
echo '127.0.0.1 localhost test-host gateway.test' >etc/hosts
mount -t proc none proc
mount -o bind,ro proc/sys proc/sys
mount -t tmpfs -o mode=755 none dev
for device in null zero full random urandom; do
  touch dev/$device
  mount --bind /dev/$device dev/$device
done
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin && ln -s fd/1 dev/stdout && ln -s fd/2 dev/stderr

# Each further argument is a file or folder to lend, as source:target.
for loan in "${@:2}"; do
  source=${loan%:*} target=.${loan##*:}
  if [[ -d $source ]]; then mkdir -p "$target"; else install -D /dev/null "$target"; fi
  mount -o bind,ro "$source" "$target"
done

if [[ ${BOOT:-} ]]; then
  mount -t sysfs -o ro none sys
  mount -t cgroup2 none sys/fs/cgroup
  mount -t tmpfs -o mode=755 none run
  echo ready
  exec setpriv --bounding-set=-sys_module,-sys_time,-sys_boot,-sys_rawio,-mknod,-syslog,-audit_control,-audit_read \
    env -i container=other "$(command -v chroot)" . /lib/systemd/systemd
fi
exec chroot . bash -c 'echo ready; cat; exit'
