/**
 * The parent of an approved command. It outlives the agent, so that the command is not cut by a closed pipe, still
 * meets its time limit, and leaves its exit code behind. It is bash, because Node takes too long to start.
 *
 * - Its arguments are the prefix that switches to the account. The rest comes in the environment and on stdin, where
 *   `pkill -f` does not look.
 * - It is started ahead of need, and waits on stdin for the line `<time limit> <bytes of script> <status file>` and
 *   the script. It starts that only after one more line, which the agent sends once the step is in the journal.
 * - It writes one line to the status file: `<token> unstarted`, or `<token> <exit code> <timed out: 0 or 1> <seconds>`.
 * - It ends both output streams with a NUL and the token, since a background child may hold them open for ever.
 */
export const SUPERVISOR_SCRIPT = String.raw`
token=$NYX_TOKEN owner=$NYX_PIPE_OWNER timed_out=0
unset NYX_SUPERVISOR NYX_TOKEN NYX_PIPE_OWNER

# Once the agent has stopped reading, the output is dropped.
relay() { trap '' TERM; exec 2>/dev/null 3>&- 4>&-; cat || exec cat >/dev/null; }
exec 4> >(relay)
exec 5> >(exec >&2; relay)
exec >/dev/null 2>&1
# Opening /dev/stderr checks who owns the pipe.
[ -z "$owner" ] || chown "$owner" /proc/$$/fd/4 /proc/$$/fd/5

# Signals every process group of this session, but for the supervisor's and the watchdog's own.
signal_command() {
  kill -$1 -- -$command
  for file in /proc/[0-9]*/stat; do
    read -r stat <$file || continue
    set -- $1 ${'$'}{stat##*) }
    [ "$5" != $$ ] || [ "$4" = $$ ] || [ "$4" = $BASHPID ] || kill -$1 -- -$4
  done
}
watchdog() {
  sleep $limit || exit
  kill -USR1 $$
  signal_command TERM; signal_command CONT
  sleep 5
  signal_command KILL
  sleep 1
  kill -USR2 $$
}
finish() {
  trap '' PIPE
  [ $timed_out = 1 ] || kill -KILL -- -$watchdog
  echo "$token $1 $timed_out $SECONDS" >&3
  printf '\0%s' $token >&4
  printf '\0%s' $token >&5
  exit $1
}

read -r limit size status_file || exit
LC_ALL=C read -r -N $size script && read -r _ || unstarted=1
exec 3>/dev/null
[ ! -f "$status_file" ] || exec 3<>"$status_file"
[ -z "$unstarted" ] || { echo "$token unstarted" >&3; exit; }
exec </dev/null
SECONDS=0
trap 'interrupted=1' TERM
trap 'interrupted=1 timed_out=1' USR1
# Not even KILL has ended the command, as on a dead disk.
trap 'finish 137' USR2
set -m
"$@" bash -c -- "$script" >&4 2>&5 3>&- 4>&- 5>&- &
command=$!
watchdog 3>&- 4>&- 5>&- &
watchdog=$!
set +m
# A TERM that came before the command existed has missed it.
[ -z "$interrupted" ] || kill -TERM -- -$command
while interrupted=; wait $command; status=$?; [ "$interrupted" ]; do :; done
finish $status
`;
