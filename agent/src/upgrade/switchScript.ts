import { NEXT, PREVIOUS, PROGRAM, TRIAL_MARK } from './places.ts';

export const WENT_BACK_EXIT_CODE = 10;
const TRIAL_SECS = 60;
const STEADY_SECS = 5;

/**
 * Switches to the staged version, and goes back unless that connects and stays connected. It comes from the old
 * version and outlives it, so the way back needs nothing from the new one.
 */
export const SWITCH_SCRIPT = `
unit=nythronix-agent
connected_pid() {
  [[ $(timeout 10 /usr/local/bin/$unit status 2>/dev/null) == Connected* ]] && systemctl show -p MainPID $unit
}
is_steady() {
  first=$(connected_pid) && sleep ${STEADY_SECS} && [[ $(connected_pid) == "$first" ]]
}
# Renamed first, so that half a folder is never taken for a version.
discard() { mv -T "$1" ${NEXT} && rm -rf ${NEXT}; }

touch ${TRIAL_MARK} || exit 1
trap 'rm -f ${TRIAL_MARK}' EXIT
sync -f ${NEXT}
mv -T ${PROGRAM} ${PREVIOUS} || exit 1
if mv -T ${NEXT} ${PROGRAM} && systemctl restart $unit; then
  deadline=$((SECONDS + ${TRIAL_SECS}))
  while ((SECONDS < deadline)); do
    if is_steady; then
      discard ${PREVIOUS}
      sync -f ${PROGRAM}
      exit 0
    fi
    sleep 1
  done
fi

[[ ! -e ${PROGRAM} ]] || discard ${PROGRAM}
mv -T ${PREVIOUS} ${PROGRAM} || exit 1
# A broken agent may ignore a request to stop.
systemctl kill --kill-who=main --signal=KILL $unit
systemctl restart $unit
exit ${WENT_BACK_EXIT_CODE}
`;
