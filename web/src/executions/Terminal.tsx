import Anser from 'anser';
import { Download } from 'lucide-react';
import { type CSSProperties, memo, type ReactNode, useLayoutEffect, useRef } from 'react';
import { CopyButton } from '../ui/CopyButton.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import classes from './executions.module.css';
import { words } from './words.ts';

export const SHOWN_CHARACTERS = 200_000;

interface TerminalProps {
  stdout: string;
  stderr?: string;
  /** Keeps the end in view as output arrives. */
  isLive?: boolean;
  onDownload?: () => void;
}

export function Terminal({ stdout, stderr = '', isLive = false, onDownload }: TerminalProps): ReactNode {
  const screen = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (isLive) screen.current?.scrollTo({ top: screen.current.scrollHeight });
  }, [isLive, stdout]);
  return (
    <div className={classes.terminal}>
      <div className={classes.terminalBar}>
        <span>{Math.max(stdout.length, stderr.length) > SHOWN_CHARACTERS ? words.onlyTheEnd : words.output}</span>
        <CopyButton text={Anser.ansiToText(stdout + stderr)} label={words.copyOutput} />
        {onDownload && <IconButton icon={Download} label={words.download} onClick={onDownload} />}
      </div>
      <pre ref={screen} tabIndex={0}>
        <Coloured text={stdout} />
        <div className={classes.stderr}>
          <Coloured text={stderr} />
        </div>
      </pre>
    </div>
  );
}

const Coloured = memo(function Coloured({ text }: { text: string }): ReactNode {
  return Anser.ansiToJson(text.slice(-SHOWN_CHARACTERS), { remove_empty: true }).map((piece, index) => (
    <span key={index} style={styleOf(piece)}>
      {piece.content}
    </span>
  ));
});

/** Text is always lighter than what is behind it, so output cannot hide a line. */
function styleOf({ fg, bg, decorations }: Anser.AnserJsonEntry): CSSProperties {
  return {
    color: fg ? `oklch(from rgb(${fg}) max(l, 0.76) min(c, 0.15) h)` : undefined,
    background: bg ? `oklch(from rgb(${bg}) min(l, 0.34) min(c, 0.08) h)` : undefined,
    fontWeight: decorations.includes('bold') ? 700 : undefined,
    fontStyle: decorations.includes('italic') ? 'italic' : undefined,
    textDecoration: decorations.includes('underline') ? 'underline' : undefined,
  };
}
