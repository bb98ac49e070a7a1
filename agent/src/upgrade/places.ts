// The install script knows these paths too.
export const PROGRAM = '/opt/nythronix-agent';
export const PROGRAM_FILE = 'nythronix-agent.cjs';
/** The new version, until the switch. */
export const NEXT = `${PROGRAM}.next`;
/** The old version, for as long as the new one is on trial. */
export const PREVIOUS = `${PROGRAM}.previous`;
/** A reboot removes it. The nythronix-agent command then finds the trial cut short, and goes back. */
export const TRIAL_MARK = '/run/nythronix-agent-trial';
