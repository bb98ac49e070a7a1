import { revealAsText } from '@nythronix/policy/reveal';
import type { Judgement, ReplayPolicyResponse } from '@nythronix/proto/approval';
import { oneLine, wordFor } from './text.ts';

function judgementText({ verdict, categories, twoPerson }: Judgement): string {
  const needs = [...categories, ...(twoPerson ? ['two people'] : [])].join(', ');
  return wordFor(verdict) + (needs && ` (${needs})`);
}

export function replayText({ changes, changedCommands, replayedCommands, partial }: ReplayPolicyResponse): string {
  const period = partial ? 'the newest part of the last 30 days' : 'the last 30 days';
  return [
    `Commands of ${period} that this edit judges differently: ${changedCommands} of ${replayedCommands}.`,
    ...changes.map(
      ({ command, count, before, after }) =>
        `  ${judgementText(before!)} → ${judgementText(after!)}, ${count}×: ${oneLine(revealAsText(command), 400)}`,
    ),
    ...(changedCommands > changes.length ? [`  and ${changedCommands - changes.length} more`] : []),
  ].join('\n');
}
