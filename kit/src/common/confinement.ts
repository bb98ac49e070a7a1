import type { MachineFacts } from '@nythronix/proto/exec';

/** Whether the kernel holds reads on a machine. An agent too old to say confines nothing. */
export function isConfined(facts: Pick<MachineFacts, 'confinement'> | undefined): boolean {
  return facts?.confinement === 'CONFINEMENT_FULL' || facts?.confinement === 'CONFINEMENT_SECCOMP';
}

/** What holds a machine's reads, in a few words. */
export function confinementLabel(facts: MachineFacts | undefined): string {
  if (!isConfined(facts)) return 'unconfined';
  return facts?.confinement === 'CONFINEMENT_FULL' ? 'confined' : 'confined by seccomp only';
}

/** Why that is less than full confinement. Empty if it is not. */
export function confinementProblem(facts: MachineFacts | undefined): string {
  if (!facts?.agentVersion) return '';
  return facts.confinementProblem || (isConfined(facts) ? '' : 'Its agent is too old to confine reads. Upgrade it.');
}
