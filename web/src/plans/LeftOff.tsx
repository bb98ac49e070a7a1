import type { DiffGroup } from '@nythronix/proto/approval';
import type { ReactNode } from 'react';
import { worded } from '../i18n/worded.ts';
import { Callout } from '../ui/Callout.tsx';
import { words } from './words.ts';

/** The machines that were asked for and are not on the card, and why. */
export function LeftOff({ groups }: { groups: DiffGroup[] }): ReactNode {
  return groups.map(
    ({ problem, machineNames }, index) =>
      problem && (
        <Callout key={index} tone="warn">
          {words.leftOff(machineNames.join(', '))} {worded(problem, problem.text)}
        </Callout>
      ),
  );
}
