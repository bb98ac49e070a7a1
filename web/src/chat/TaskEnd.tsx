import type { Task } from '@nythronix/proto/chat';
import type { Actor } from '@nythronix/proto/common';
import { CircleAlert, CircleCheck, CircleSlash } from 'lucide-react';
import type { ReactNode } from 'react';
import { labelOf, toneOf } from '../executions/verdicts.ts';
import { formatCount } from '../i18n/format.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { Revealed } from '../ui/Revealed.tsx';
import { Tag } from '../ui/Tag.tsx';
import classes from './chat.module.css';
import { taskStateWords, words } from './words.ts';

/** Which changes really ran, and with what verdict, from the server's records, whatever the model has claimed. */
export function TaskEnd({ task: { state, changes, tokenUse }, author }: { task: Task; author?: Actor }): ReactNode {
  const isDone = state === 'TASK_STATE_DONE';
  const isClean = changes.every(({ verdict }) => verdict === 'VERDICT_SUCCEEDED');
  const hasSetback = changes.some((change) => ['bad', 'warn'].includes(toneOf(change)));
  const Icon = !isDone ? CircleSlash : hasSetback ? CircleAlert : CircleCheck;
  const stopper = state === 'TASK_STATE_STOPPED' && author?.kind !== 'ACTOR_KIND_SERVICE' && author?.name;
  const tokenCount = (tokenUse?.promptTokens ?? 0) + (tokenUse?.completionTokens ?? 0);
  const summary = [
    stopper ? words.stoppedBy(stopper) : isDone && hasSetback ? words.taskEnded : wordFor(taskStateWords, state),
    changes.length > 0 ? words.changes(changes.length) : words.noChanges,
    tokenCount > 0 && words.tokens(formatCount(tokenCount)),
  ];
  return (
    <div className={classes.aside} data-tone={!isDone || hasSetback ? 'bad' : isClean ? 'good' : 'neutral'}>
      <Icon size={13} />
      <div>
        {summary.filter(Boolean).join(' · ')}
        {changes.map((change, index) => (
          <div key={index} className={classes.change}>
            {change.machineName} <Tag tone={toneOf(change)}>{labelOf(change)}</Tag>{' '}
            <code>
              <Revealed text={change.command} />
            </code>
          </div>
        ))}
      </div>
    </div>
  );
}
