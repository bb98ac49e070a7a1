import { reveal, revealProse } from '@nythronix/policy/reveal';
import { Fragment, type ReactNode } from 'react';
import classes from './ui.module.css';
import { suspicionWords } from './words.ts';

const OPTION = /((?<!\S)-[\w-]{1,24})/;

/** A browser would end a line after a dash, and `rm -rf` would read as `rm - rf`. */
function withWholeOptions(text: string): ReactNode {
  return text.split(OPTION).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} className={classes.option}>
        {part}
      </span>
    ),
  );
}

/** Text with each invisible, bidirectional or look-alike character shown as an escape. Prose keeps its look-alikes. */
export function Revealed({ text, isProse }: { text: string; isProse?: boolean }): ReactNode {
  return (isProse ? revealProse : reveal)(text).map((piece, index) => {
    if (!piece.suspicious) return <Fragment key={index}>{withWholeOptions(piece.text)}</Fragment>;
    const codePoint = (piece.text.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    return (
      <mark key={index} className={classes.escape} title={suspicionWords[piece.suspicious]}>
        {`\\u{${codePoint}}`}
      </mark>
    );
  });
}
