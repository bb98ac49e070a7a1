import { unreachableTargets } from '@nythronix/kit/common/unreachableTargets';
import type { Target } from '@nythronix/proto/approval';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { everyMachineQuery } from '../api/queries.ts';
import { Callout } from '../ui/Callout.tsx';
import { words } from './words.ts';

/** For a card that has yet to run: which of its machines could not run it now. */
export function MachineWarnings({ targets }: { targets: Target[] }): ReactNode {
  const machines = useQuery(everyMachineQuery).data ?? [];
  const { offline, revoked } = unreachableTargets(targets, machines);
  const renamed = targets.filter(({ formerName }) => formerName).map((one) => `${one.formerName} → ${one.machineName}`);
  return (
    <>
      {renamed.length > 0 && <Callout tone="warn">{words.renamed(renamed.join(', '))}</Callout>}
      {offline.length > 0 && <Callout tone="warn">{words.offline(offline.join(', '))}</Callout>}
      {revoked.length > 0 && <Callout tone="bad">{words.revoked(revoked.join(', '))}</Callout>}
    </>
  );
}
