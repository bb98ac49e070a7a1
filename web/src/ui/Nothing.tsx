import type { ReactNode } from 'react';
import classes from './ui.module.css';

/** The empty state of one section of a page. */
export function Nothing({ children }: { children: string }): ReactNode {
  return <div className={classes.nothing}>{children}</div>;
}
