import type { ReactNode } from 'react';
import classes from './ui.module.css';

export type Tone = 'neutral' | 'accent' | 'good' | 'warn' | 'bad';

export function Tag({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className={classes.tag} data-tone={tone}>
      {children}
    </span>
  );
}

export function Tags({ names, tone }: { names: string[]; tone?: Tone }): ReactNode {
  return (
    <span style={{ display: 'inline-flex', flexWrap: 'wrap', gap: 4, maxWidth: '100%' }}>
      {names.map((name) => (
        <Tag key={name} tone={tone}>
          {name}
        </Tag>
      ))}
    </span>
  );
}
