import { whyCannotApprove } from '@nythronix/kit/common/approvers';
import type { Thread, ThreadState } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import { Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { operatorsQuery } from '../api/queries.ts';
import { useWaitingCards } from '../approvals/useWaitingCards.ts';
import { worded } from '../i18n/worded.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { nameOf } from '../session/self.ts';
import { Tag, type Tone } from '../ui/Tag.tsx';
import classes from './threads.module.css';
import { stateWords, words } from './words.ts';

const NAMES_SHOWN = 3;

const TONES: Partial<Record<ThreadState, Tone>> = {
  THREAD_STATE_WORKING: 'accent',
  THREAD_STATE_NEEDS_APPROVAL: 'warn',
  THREAD_STATE_FAILED: 'bad',
  THREAD_STATE_RESOLVED: 'good',
};

export function toneOf({ state }: Thread): Tone {
  return TONES[state] ?? 'neutral';
}

export function StateTag({ thread }: { thread: Thread }): ReactNode {
  return <Tag tone={toneOf(thread)}>{wordFor(stateWords, thread.state)}</Tag>;
}

/** Its alerts, machines and owner, and what it waits for. */
export function ThreadFacts({ thread, children }: { thread: Thread; children?: ReactNode }): ReactNode {
  const { alertCount, firingCount, repeatCount, machineNames, owner, resolvedBy } = thread;
  return (
    <div className={classes.facts}>
      {children}
      {thread.critical && <Tag tone={firingCount > 0 ? 'bad' : 'neutral'}>{words.critical}</Tag>}
      {firingCount > 0 && <Tag tone="bad">{words.firing(firingCount, alertCount)}</Tag>}
      {alertCount > 0 && firingCount === 0 && !resolvedBy && <Tag tone="good">{words.notFiring}</Tag>}
      {repeatCount > 0 && <span>{words.repeats(repeatCount)}</span>}
      {machineNames.length > 0 && (
        <span title={machineNames.join(', ')}>
          <Server size={12} /> {firstOf(machineNames)}
        </span>
      )}
      {(owner ?? !resolvedBy) && <span>{owner ? words.owner(owner.name) : words.noOwner}</span>}
      {resolvedBy && <span>{resolutionOf(resolvedBy)}</span>}
      {thread.waitReason && <span className={classes.wait}>{worded(thread.waitPhrase, thread.waitReason)}</span>}
      {thread.waitingCards.length > 0 && <Approvers threadId={thread.id} />}
    </div>
  );
}

function Approvers({ threadId }: { threadId: string }): ReactNode {
  const cards = useWaitingCards().filter((card) => card.threadId === threadId);
  const operators = useQuery(operatorsQuery).data;
  if (!operators || cards.length === 0) return null;
  const names = operators.filter((operator) => cards.some((card) => !whyCannotApprove(operator, card))).map(nameOf);
  return (
    <span className={classes.wait} title={names.join(', ')}>
      {names.length > 0 ? words.waitsFor(firstOf(names)) : words.waitsForNobody}
    </span>
  );
}

function resolutionOf({ kind, name }: NonNullable<Thread['resolvedBy']>): string {
  if (kind === 'ACTOR_KIND_ALERT_HOOK') return words.recovered;
  return kind === 'ACTOR_KIND_SCHEDULE' ? words.superseded : words.resolvedBy(name);
}

function firstOf(names: string[]): string {
  return [...names.slice(0, NAMES_SHOWN), ...(names.length > NAMES_SHOWN ? ['…'] : [])].join(', ');
}
