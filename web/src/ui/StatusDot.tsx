import type { ReactNode } from 'react';
import type { Tone } from './Tag.tsx';
import classes from './ui.module.css';

export function StatusDot({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <span className={classes.status} data-tone={tone}>
      {children}
    </span>
  );
}
