import { UnstyledButton } from '@mantine/core';
import type { Citation } from '@nythronix/proto/chat';
import type { ReactNode } from 'react';
import { useDialogs } from '../ui/dialogs.tsx';
import { CitedOutput } from './CitedOutput.tsx';
import classes from './evidence.module.css';
import { words } from './words.ts';

interface CitationsProps {
  citations: Citation[];
  /** For a list inside a dialog, which another must not replace. */
  onOpen?: (citation: Citation) => void;
}

/** What a worker's words rest on. It is drawn from the server's check, so a number in the text alone proves nothing. */
export function Citations({ citations, onOpen }: CitationsProps): ReactNode {
  const dialogs = useDialogs();
  const open = onOpen ?? ((citation) => dialogs.open((props) => <CitedOutput {...props} citation={citation} />));
  if (citations.length === 0) return null;
  return (
    <ol className={classes.citations} aria-label={words.evidence}>
      {citations.map((citation, index) => (
        <li key={index}>
          <UnstyledButton className={classes.citation} onClick={() => open(citation)}>
            <b>[{index + 1}]</b> {citation.machineName} <span className="mono">{citation.command}</span>
            {citation.line > 0 && ` · ${words.line(citation.line)}`}
            {citation.quote && <span className="mono"> · {citation.quote}</span>}
          </UnstyledButton>
        </li>
      ))}
    </ol>
  );
}
