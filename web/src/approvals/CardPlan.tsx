import { Text } from '@mantine/core';
import { reveal } from '@nythronix/policy/reveal';
import type { Approval } from '@nythronix/proto/approval';
import type { ReactNode } from 'react';
import { formatDuration } from '../i18n/format.ts';
import { Callout } from '../ui/Callout.tsx';
import { CodeBlock } from '../ui/CodeBlock.tsx';
import { Revealed } from '../ui/Revealed.tsx';
import type { Tone } from '../ui/Tag.tsx';
import { isWaiting } from './approvalQuery.ts';
import classes from './card.module.css';
import { Part } from './Part.tsx';
import { words } from './words.ts';

const DIFF_TONES: Record<string, Tone> = { '+': 'good', '-': 'bad', '@': 'accent' };

/** Every text that an approval lets run, whole. An edit's command is long and tells less than its diff, so it is folded. */
export function CardPlan({ approval }: { approval: Approval }): ReactNode {
  const { skillCall, fileEdit, guard } = approval;
  const action = skillCall ? `${skillCall.tool} ${skillCall.argumentsJson}` : approval.command;
  const pieces = [action, guard?.check, guard?.rollback, fileEdit?.diff].flatMap((text) => reveal(text ?? ''));
  const waitingLabel = skillCall ? words.skillCall : words.command;
  return (
    <>
      {fileEdit ? (
        <>
          <Part
            mustBeSeen
            label={
              <>
                {words.fileEdit} <Revealed text={fileEdit.path} />
              </>
            }
          >
            <Diff text={fileEdit.diff} />
          </Part>
          <details className={classes.explain}>
            <summary>{words.generatedCommand}</summary>
            <CodeBlock text={action} />
          </details>
        </>
      ) : (
        <Part mustBeSeen label={isWaiting(approval) ? waitingLabel : undefined}>
          <CodeBlock text={action} />
        </Part>
      )}
      {guard?.check && (
        <Part label={words.check(formatDuration(guard.checkSecs * 1000))}>
          <CodeBlock text={guard.check} />
        </Part>
      )}
      {guard?.rollback && (
        <Part label={words.rollback}>
          <CodeBlock text={guard.rollback} />
        </Part>
      )}
      {guard?.requireConnection && (
        <Text size="sm" c="dimmed">
          {words.requireConnection}
        </Text>
      )}
      {pieces.some((piece) => piece.suspicious) && <Callout tone="bad">{words.suspicious}</Callout>}
      {isWaiting(approval) && approval.classification?.opaque && <Callout tone="warn">{words.opaque}</Callout>}
    </>
  );
}

export function Diff({ text }: { text: string }): ReactNode {
  const lines = text.replace(/\n$/, '').split('\n');
  const hunks = lines.slice(
    Math.max(
      0,
      lines.findIndex((line) => line.startsWith('@@')),
    ),
  );
  return (
    <pre className={classes.diff}>
      {hunks.map((line, index) => (
        <span key={index} data-tone={DIFF_TONES[line.charAt(0)]}>
          <Revealed text={line} />
        </span>
      ))}
    </pre>
  );
}
