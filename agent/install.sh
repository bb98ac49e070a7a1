#!/bin/bash
# Installs, upgrades or removes the Nythronix agent. See --help.
# All of it is in functions, so a download that was cut short runs nothing, and sudo can be handed the whole.

gateway_facts() {
  : 'The gateway writes URL, SERVER, BUILD_CPU, BUILD_SHA256 and BUNDLE_SHA256 here.'
}

places() {
  PROGRAM=/opt/nythronix-agent
  STAGED=$PROGRAM.new
  # A remote upgrade stages into NEXT, and keeps PREVIOUS while the new version is on trial.
  NEXT=$PROGRAM.next
  PREVIOUS=$PROGRAM.previous
  TRIAL_MARK=/run/nythronix-agent-trial
  COMMAND=/usr/local/bin/nythronix-agent
  SETTINGS=/etc/nythronix/agent.env
  STATE=/var/lib/nythronix-agent
  UNIT=/etc/systemd/system/nythronix-agent.service
  SUDOERS=/etc/sudoers.d/nythronix-agent
  LOG=/var/log/nythronix-agent.log
  WORKER=nyx-worker
  WORKER_HOME=/var/lib/nyx-worker
  WORKER_COMMENT='Runs commands for Nythronix'
}

usage() {
  cat <<'END'
Installs the Nythronix agent, or upgrades it. Put options at the end of the install line.

  --logs           Let commands read the system's logs, and whatever programs wrote in them.
  --inspect        Let built-in reads see as root does: processes, sockets, file names, logs, the firewall.
  --docker         Let commands use Docker. An approved command can then become root.
  --sudo           Let approved commands use sudo, which makes them root. Reads still can't.
  --postgresql     Make a monitoring login in the local PostgreSQL. Reads see every session's query text.
  --mysql          The same in the local MySQL or MariaDB.
  --remote-upgrades  Let an approved card replace the agent, which runs as root, with a newer one.
  --reads-only     Run only the built-in reads, whatever the control plane says.
  --no-logs, --no-inspect, --no-docker, --no-sudo, --no-postgresql, --no-mysql, --no-remote-upgrades, --no-reads-only
                   Take one of those back. An upgrade keeps what it is not told to change.
  --name NAME      Enrol under this name, not the host's.
  --server HOST:PORT   Reach the gateway's gRPC port at another address.
  --ca-file FILE   Trust this CA for the link.
  --plaintext      Connect without TLS. --no-plaintext takes it back.
  --node FILE      Run on this Node, 20.19 or later.
  --re-enrol       Become a new machine, as a clone must.
  --uninstall      Remove the agent, its credential and its user.
END
}

fail() {
  echo "Error: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }
has_systemd() { [[ -d /run/systemd/system ]]; }

read_options() {
  logs='' inspect='' docker='' sudo='' postgresql='' mysql='' remote_upgrades='' reads_only='' plaintext='' name='' server='' ca_file='' node='' again='' action=install
  while (($#)); do
    local option=${1#--}
    case $1 in
      --logs | --inspect | --docker | --sudo | --postgresql | --mysql | --remote-upgrades | --reads-only | --plaintext) printf -v "${option//-/_}" true ;;
      --no-logs | --no-inspect | --no-docker | --no-sudo | --no-postgresql | --no-mysql | --no-remote-upgrades | --no-reads-only | --no-plaintext)
        option=${option#no-}
        printf -v "${option//-/_}" false
        ;;
      --name=* | --server=* | --ca-file=* | --node=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
      --name | --server | --ca-file | --node)
        [[ ${2:-} && $2 != --* ]] || fail "$1 needs a value."
        printf -v "${option//-/_}" %s "$2"
        shift
        ;;
      --re-enrol | --re-enroll) again=true ;;
      --uninstall) action=uninstall ;;
      --help | -h) action=usage ;;
      *) fail "$1 is not an option. See --help." ;;
    esac
    shift
  done
}

# The token goes through a pipe, so that it shows neither in ps nor in sudo's log.
run_as_root() {
  has sudo || fail 'Run this as root.'
  {
    declare -p NYX_ENROL_TOKEN {https,http,no}_proxy {HTTPS,NO}_PROXY 2>/dev/null || true
    declare -f
    echo 'main "$@"'
  } | sudo bash -s -- "$@"
}

check_machine() {
  [[ $(uname -s) == Linux ]] || fail 'The agent runs on Linux only.'
  has curl || has wget || fail 'Install curl or wget.'
  local tool
  for tool in tar gzip sha256sum setpriv setsid find getent useradd gpasswd; do
    has $tool || fail "The agent needs $tool, which is not installed."
  done
  # BusyBox has a setpriv too, which can't change the user.
  [[ $(setpriv --version 2>&1) == *util-linux* ]] || fail "The agent needs util-linux's setpriv. On Alpine: apk add setpriv"
  [[ $sudo != true ]] || has visudo || fail '--sudo needs sudo, which is not installed.'
  [[ $docker != true ]] || getent group docker >/dev/null || fail '--docker needs the group docker. Install Docker first.'
  [[ -z $postgresql ]] || as_postgres 'SELECT 1' >/dev/null || fail '--postgresql needs a running local server that the user postgres can log in to.'
  [[ -z $mysql ]] || as_mysql_root 'SELECT 1' >/dev/null || fail '--mysql needs a running local server that root can log in to, by its socket or ~/.my.cnf.'
  [[ $remote_upgrades != true ]] || has systemctl || fail '--remote-upgrades needs systemd.'
  [[ $remote_upgrades != true || $reads_only != true ]] || fail 'A reads-only machine takes no remote upgrades. Give one of the two.'
  [[ ! -e $TRIAL_MARK ]] || fail "A remote upgrade is under way. Try again in two minutes, or remove $TRIAL_MARK."
  [[ -z $ca_file || -f $ca_file ]] || fail "--ca-file: there is no file $ca_file."
  [[ ${NYX_ENROL_TOKEN:-} || -e $STATE/credential ]] || fail 'NYX_ENROL_TOKEN is not set. Ask an admin for an install line.'
}

fetch() {
  if has curl; then curl -fsSL --connect-timeout 20 "$1"; else wget -q --tries=2 --timeout=60 -O - "$1"; fi
}

download() {
  local address=$URL/install/nythronix-agent-$1.tar.gz archive=$STAGED/download.tar
  echo "Downloading $address"
  fetch "$address" | gzip -d >"$archive" || fail "Could not download $address into $STAGED."
  [[ $(sha256sum <"$archive") == "$2  -" ]] || fail 'The download does not match its checksum. Nothing was changed.'
  tar -xf "$archive" -C "$STAGED" --no-same-owner -m
  rm "$archive"
}

can_run_agent() {
  "$1" -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b >= 20019 ? 0 : 1)' 2>/dev/null
}

stage_program() {
  rm -rf "$STAGED"
  mkdir -p "$STAGED"
  local why="The gateway has no build for $(uname -m)"
  if [[ $node ]]; then
    can_run_agent "$node" || fail "--node: $node is not Node 20.19 or later."
  elif [[ $(uname -m) == "$BUILD_CPU" ]]; then
    download "linux-$BUILD_CPU" "$BUILD_SHA256"
    if can_run_agent "$STAGED/node"; then return; fi
    why="The gateway's build does not run here (it needs glibc 2.28, libstdc++, and /opt mounted with exec)"
  fi
  node=${node:-$(readlink "$PROGRAM/node" || command -v node || true)}
  can_run_agent "$node" || fail "$why, and there is no Node 20.19 or later. Install one, or name it with --node."
  echo "The agent will run on $node."
  download bundle "$BUNDLE_SHA256"
  ln -sf "$(realpath -s "$node")" "$STAGED/node"
}

# Sets one line of the staged settings, unless the value is empty. The owner's other lines stay.
set_setting() {
  [[ $2 ]] || return 0
  [[ $2 != *[$'\n\r\'']* ]] || fail "$1 can't hold a quote or a line break."
  sed -i -E -e "/^[^#;=]*\b$1\s*=/Id" -e '$a\' "$STAGED/agent.env"
  echo "$1='$2'" >>"$STAGED/agent.env"
}

stage_settings() {
  (umask 077 && : >"$STAGED/agent.env")
  if [[ -f $SETTINGS ]]; then
    cat "$SETTINGS" >"$STAGED/agent.env"
  else
    echo '# After an edit: systemctl restart nythronix-agent' >"$STAGED/agent.env"
  fi
  if [[ $again || ! -f $SETTINGS ]]; then server=${server:-$SERVER}; fi
  set_setting NYX_SERVER "$server"
  set_setting NYX_READS_ONLY "$reads_only"
  set_setting NYX_REMOTE_UPGRADES "$remote_upgrades"
  set_setting NYX_INSPECT "$inspect"
  set_setting NYX_PLAINTEXT "$plaintext"
  set_setting NYX_CA_FILE "${ca_file:+$(realpath -s "$ca_file")}"
  set_setting HTTPS_PROXY "${https_proxy:-${HTTPS_PROXY:-}}"
  set_setting NO_PROXY "${no_proxy:-${NO_PROXY:-}}"
}

enrol() {
  NYX_AGENT_SETTINGS=$STAGED/agent.env NYX_AGENT_NAME=$name NYX_ENROL_TOKEN=$token \
    "$STAGED/node" "$STAGED/nythronix-agent.cjs" enrol ${again:+--again} || fail 'Nothing was installed.'
}

set_membership() {
  local wanted=$1 group
  for group in "${@:2}"; do
    getent group "$group" >/dev/null || continue
    if [[ $wanted == true ]]; then gpasswd --add $WORKER "$group" >/dev/null; fi
    if [[ $wanted == false && " $(id -Gn $WORKER) " == *" $group "* ]]; then gpasswd --delete $WORKER "$group" >/dev/null; fi
  done
}

set_up_worker() {
  if ! getent passwd $WORKER >/dev/null; then
    groupadd --system --force $WORKER
    useradd --system --gid $WORKER --home-dir $WORKER_HOME --shell /usr/sbin/nologin --comment "$WORKER_COMMENT" $WORKER
    install -d -m 750 -o $WORKER -g $WORKER $WORKER_HOME
  fi
  set_membership "$logs" adm systemd-journal
  set_membership "$docker" docker
  if [[ $sudo == false ]]; then rm -f $SUDOERS; fi
  if [[ $sudo == true ]]; then
    echo "$WORKER ALL=(ALL:ALL) NOPASSWD: ALL" >"$STAGED/sudoers"
    visudo --check --quiet --file "$STAGED/sudoers"
    install -D -m 440 "$STAGED/sudoers" $SUDOERS
    rm "$STAGED/sudoers"
  fi
}

as_postgres() {
  (cd / && setpriv --reuid postgres --regid postgres --init-groups env HOME=/ psql -XAtqw -v ON_ERROR_STOP=1 -d postgres -c "$1")
}

as_mysql_root() { HOME=~root "$(command -v mariadb || echo mysql)" -BN -e "$1"; }

# Neither login has a password: the server asks the kernel who is on its socket. A file in $STATE says that it is ours.
set_postgresql_login() {
  local role=\"$WORKER\" exists
  [[ $1 ]] || return 0
  exists=$(as_postgres "SELECT 1 FROM pg_roles WHERE rolname = '$WORKER'") || return
  if [[ $1 == false ]]; then
    as_postgres "SET client_min_messages = warning; DROP ROLE IF EXISTS $role" && rm -f $STATE/postgresql-login
    return
  fi
  if [[ ! $exists ]]; then as_postgres "CREATE ROLE $role LOGIN CONNECTION LIMIT 20" && : >$STATE/postgresql-login || return; fi
  as_postgres "SET client_min_messages = warning; GRANT pg_monitor TO $role" || return
  echo "PostgreSQL: $WORKER has pg_monitor. It sees statistics, settings and every session's query text, and no table's rows."
}

set_mysql_login() {
  local user="'$WORKER'@'localhost'" exists plugin=unix_socket rights='PROCESS, REPLICATION CLIENT, REFERENCES'
  [[ $1 ]] || return 0
  exists=$(as_mysql_root "SELECT 1 FROM mysql.user WHERE user = '$WORKER' AND host = 'localhost'") || return
  # Kept out of the binary log: on a replica these would be errant transactions.
  if [[ $1 == false ]]; then
    as_mysql_root "SET sql_log_bin = 0; DROP USER IF EXISTS $user" && rm -f $STATE/mysql-login
    return
  fi
  if [[ $(as_mysql_root 'SELECT VERSION()') == *MariaDB* ]]; then
    if [[ $(as_mysql_root 'SHOW PRIVILEGES') == *'Slave monitor'* ]]; then rights+=', SLAVE MONITOR'; fi
  else
    plugin=auth_socket
    [[ $(as_mysql_root 'SHOW PLUGINS') == *auth_socket* ]] || as_mysql_root "INSTALL PLUGIN auth_socket SONAME 'auth_socket.so'" || return
  fi
  if [[ ! $exists ]]; then as_mysql_root "SET sql_log_bin = 0; CREATE USER $user IDENTIFIED WITH $plugin" && : >$STATE/mysql-login || return; fi
  as_mysql_root "SET sql_log_bin = 0; GRANT $rights ON *.* TO $user; GRANT SELECT ON performance_schema.* TO $user; GRANT SELECT, EXECUTE ON sys.* TO $user" || return
  echo "MySQL: $WORKER sees statistics, settings, the names of tables and every session's query text, and no table's rows."
}

write_command() {
  mkdir -p "${COMMAND%/*}"
  cat >$COMMAND <<END
#!/bin/sh
[ "\$1" != uninstall ] || exec bash $PROGRAM/uninstall.sh
# A reboot has cut short the trial of a new version.
if [ "\$1" = run ] && [ -d $PREVIOUS ] && [ ! -e $TRIAL_MARK ]; then rm -rf $PROGRAM $NEXT && mv $PREVIOUS $PROGRAM; fi
unset NODE_OPTIONS
NYX_AGENT_SETTINGS=$SETTINGS exec $PROGRAM/node $PROGRAM/nythronix-agent.cjs "\$@"
END
  chmod 755 $COMMAND
}

write_unit() {
  mkdir -p "${UNIT%/*}"
  cat >$UNIT <<END
# The installer rewrites this file. Keep your changes with: systemctl edit nythronix-agent
# It has no sandboxing, which approved commands would inherit.
[Unit]
Description=Nythronix agent
After=network.target nss-user-lookup.target
StartLimitIntervalSec=0

[Service]
ExecStart=$COMMAND run
Restart=always
RestartSec=2
# Bad settings.
RestartPreventExitStatus=78
# The agent ends running commands itself. What an approved command left in the background outlives it, as with ssh.
KillMode=process
# At a shutdown the agent waits for a rollback that has begun.
TimeoutStopSec=30min
# A command that runs out of memory does not take the agent with it.
OOMPolicy=continue

[Install]
WantedBy=multi-user.target
END
}

put_in_place() {
  { declare -f && echo 'main --uninstall'; } >"$STAGED/uninstall.sh"
  install -D -m 600 "$STAGED/agent.env" $SETTINGS
  rm -rf "$STAGED/agent.env" $PROGRAM $NEXT $PREVIOUS
  mv "$STAGED" $PROGRAM
  write_command
  write_unit
  if has restorecon; then restorecon -R $PROGRAM $COMMAND $UNIT; fi
}

is_agent() { grep -qsF $PROGRAM/nythronix-agent.cjs "/proc/$1/cmdline"; }

stop_without_systemd() {
  local pid
  [[ -f $STATE/pid ]] && pid=$(<$STATE/pid) && is_agent "$pid" || return 0
  kill "$pid"
  while is_agent "$pid"; do sleep 0.1; done
}

start() {
  stop_without_systemd
  if has systemctl; then systemctl enable --quiet nythronix-agent; fi
  if has_systemd; then
    systemctl daemon-reload
    systemctl restart nythronix-agent
    show_log='journalctl -u nythronix-agent -n 20'
  else
    (cd / && umask 022 && exec env -i setsid $COMMAND run </dev/null >>$LOG 2>&1) &
    echo $! >$STATE/pid
    show_log="tail $LOG"
    echo "systemd is not running, so the agent was started by hand. Have your init system run: $COMMAND run"
  fi
}

install_agent() {
  check_machine
  # Only enrolment sees the token.
  token=${NYX_ENROL_TOKEN:-}
  unset "${!NYX_@}" NODE_OPTIONS
  trap 'rm -rf "$STAGED"; rmdir $STATE 2>/dev/null || true' EXIT
  stage_program
  stage_settings
  enrol
  set_up_worker
  put_in_place
  start
  $COMMAND status --wait || fail "The agent is installed, but not connected. See: $show_log"
  echo "Commands run as $WORKER (groups: $(id -Gn $WORKER); sudo: $([[ -f $SUDOERS ]] && echo yes || echo no))."
  set_postgresql_login "$postgresql" || fail 'The agent runs, but its PostgreSQL login was not changed. A standby gets it from its primary.'
  set_mysql_login "$mysql" || fail 'The agent runs, but its MySQL login was not changed.'
}

uninstall_agent() {
  [[ ! -f $STATE/postgresql-login ]] || set_postgresql_login false || echo "The PostgreSQL role $WORKER is still there. Drop it by hand."
  [[ ! -f $STATE/mysql-login ]] || set_mysql_login false || echo "The MySQL user $WORKER is still there. Drop it by hand."
  stop_without_systemd
  if has_systemd && [[ -f $UNIT ]]; then systemctl stop nythronix-agent; fi
  if has systemctl && [[ -f $UNIT ]]; then systemctl disable --quiet nythronix-agent; fi
  rm -rf $UNIT $SUDOERS $COMMAND $PROGRAM $STAGED $NEXT $PREVIOUS $SETTINGS $STATE $LOG
  if has_systemd; then systemctl daemon-reload; fi
  # A user that somebody else made stays, and so do files that commands left.
  if [[ $(getent passwd $WORKER) == *":$WORKER_COMMENT:"* ]]; then
    userdel $WORKER || echo "The user $WORKER is still there. Once its processes have ended, run: userdel $WORKER"
    groupdel $WORKER 2>/dev/null || true # On most systems userdel has done it.
  fi
  rmdir "${SETTINGS%/*}" $WORKER_HOME 2>/dev/null || true
  if [[ -d $WORKER_HOME ]]; then echo "$WORKER_HOME holds files, and was kept."; fi
  echo 'The agent is removed. An admin can now revoke this machine.'
}

main() {
  set -euo pipefail
  export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
  umask 022
  gateway_facts
  places
  read_options "$@"
  if [[ $action == usage ]]; then
    usage
  elif ((EUID != 0)); then
    run_as_root "$@"
  else
    "${action}_agent" </dev/null
  fi
}

{ main "$@"; }
