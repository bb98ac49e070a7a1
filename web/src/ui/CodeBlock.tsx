import type { ReactNode } from 'react';
import { CopyButton } from './CopyButton.tsx';
import { Revealed } from './Revealed.tsx';
import classes from './ui.module.css';

/** Shows all of a text, wrapped and never cut, with nothing hidden in it. */
export function CodeBlock({ text }: { text: string }): ReactNode {
  return (
    <div className={classes.code}>
      <pre>
        <Revealed text={text} />
      </pre>
      <CopyButton text={text} />
    </div>
  );
}
