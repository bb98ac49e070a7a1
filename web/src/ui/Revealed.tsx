import { reveal } from '@nythronix/policy/reveal';
import type { ReactNode } from 'react';
import classes from './ui.module.css';

/** Text with each invisible, bidirectional or look-alike character shown as an escape. */
export function Revealed({ text }: { text: string }): ReactNode {
  return reveal(text).map((piece, index) => {
    if (!piece.suspicious) return piece.text;
    const codePoint = (piece.text.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    return (
      <mark key={index} className={classes.escape} title={piece.suspicious}>
        {`\\u{${codePoint}}`}
      </mark>
    );
  });
}
