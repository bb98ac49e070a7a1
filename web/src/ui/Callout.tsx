import { CircleAlert, Info } from 'lucide-react';
import type { ReactNode } from 'react';
import { errorText } from '../api/errorText.ts';
import { Sentence } from './Sentence.tsx';
import type { Tone } from './Tag.tsx';
import classes from './ui.module.css';

interface CalloutProps {
  tone?: Tone;
  role?: 'alert' | 'status';
  children: ReactNode;
}

export function Callout({ tone = 'neutral', role, children }: CalloutProps): ReactNode {
  const Icon = tone === 'bad' || tone === 'warn' ? CircleAlert : Info;
  return (
    <div className={classes.callout} data-tone={tone} role={role}>
      <Icon size={15} />
      <div>{children}</div>
    </div>
  );
}

export function ErrorCallout({ error }: { error: unknown }): ReactNode {
  if (!error) return null;
  return (
    <Callout tone="bad" role="alert">
      <Sentence text={errorText(error)} />
    </Callout>
  );
}
