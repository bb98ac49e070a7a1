import type { Approval, ApprovalState } from '@nythronix/proto/approval';
import { CircleCheck, CircleSlash, CircleX, Link2, type LucideIcon, ShieldAlert } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { formatDuration } from '../i18n/format.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { routes } from '../routes.ts';
import { CopyButton } from '../ui/CopyButton.tsx';
import type { Tone } from '../ui/Tag.tsx';
import { useNowMs } from '../ui/Time.tsx';
import { isWaiting, useLatestApproval } from './approvalQuery.ts';
import classes from './card.module.css';
import { CardDecision } from './CardDecision.tsx';
import { CardFacts } from './CardFacts.tsx';
import { CardOutcome, type Results } from './CardOutcome.tsx';
import { CardPlan } from './CardPlan.tsx';
import { stateWords, words } from './words.ts';

const LOOKS: Partial<Record<ApprovalState, { tone: Tone; icon: LucideIcon }>> = {
  APPROVAL_STATE_PENDING: { tone: 'warn', icon: ShieldAlert },
  APPROVAL_STATE_APPROVED: { tone: 'good', icon: CircleCheck },
  APPROVAL_STATE_REJECTED: { tone: 'bad', icon: CircleX },
};

interface CardProps {
  approval: Approval;
  /** What ran, where the channel's log has already told it. Otherwise the card asks. */
  results?: Results;
  /** Where the card stands outside its channel. */
  showsChannel?: boolean;
}

/** An approval as the server recorded it: what will run, where and why; then who decided, and what happened. */
export function Card({ approval: seen, results, showsChannel = false }: CardProps): ReactNode {
  const approval = useLatestApproval(seen);
  const titleId = useId();
  const { tone, icon: Icon } = LOOKS[approval.state] ?? { tone: 'neutral', icon: CircleSlash };
  return (
    <article className={classes.card} data-tone={tone} aria-labelledby={titleId}>
      <div className={classes.header}>
        <Icon size={17} />
        <h2 id={titleId} aria-live="polite">
          {wordFor(stateWords, approval.state)}
        </h2>
        {isWaiting(approval) && approval.expireTime && <TimeLeft until={approval.expireTime} />}
        <CopyButton icon={Link2} label={words.copyLink} text={location.origin + routes.approval(approval.id)} />
      </div>
      <div className={classes.body} data-edit={approval.fileEdit && true}>
        <CardPlan approval={approval} facts={<CardFacts approval={approval} showsChannel={showsChannel} />} />
      </div>
      <div className={classes.footer}>
        <CardOutcome approval={approval} results={results} />
        {isWaiting(approval) && <CardDecision approval={approval} />}
      </div>
    </article>
  );
}

function TimeLeft({ until }: { until: Date }): ReactNode {
  const leftMs = Math.max(1000, until.getTime() - useNowMs(1000));
  return <time dateTime={until.toISOString()}>{words.timeLeft(formatDuration(leftMs))}</time>;
}
