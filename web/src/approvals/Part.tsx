import type { ReactNode } from 'react';
import classes from './card.module.css';

interface PartProps {
  label: ReactNode;
  /** Approve is withheld until its first lines have been on the screen. */
  mustBeSeen?: boolean;
  children: ReactNode;
}

/** One labelled text of a card. */
export function Part({ label, mustBeSeen, children }: PartProps): ReactNode {
  return (
    <div>
      {label && <div className={classes.label}>{label}</div>}
      <div className={classes.part}>
        {mustBeSeen && <div data-must-be-seen className={classes.start} />}
        {children}
      </div>
    </div>
  );
}
