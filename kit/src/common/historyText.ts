// A history's events in English, for a terminal and for a model.
import type { HistoryChange, HistoryEvent, HistoryGap } from '@nythronix/proto/exec';
import { verdictLabel } from './verdictText.ts';

export function kindText({ kind }: HistoryEvent): string {
  return kind.replace('HISTORY_EVENT_KIND_', '').replace('_', ' ').toLowerCase();
}

/** `quote` marks off text that came from a machine, a person or a model. */
export function eventText({ subject, detail, change }: HistoryEvent, quote = (text: string): string => text): string {
  return change ? changeText(change, quote) : [subject, detail].filter(Boolean).map(quote).join(' ');
}

/** Each message once, with the machines that it holds for. */
export function gapTexts(gaps: HistoryGap[]): string[] {
  return [...new Set(gaps.map(({ message }) => message))].map((message) => {
    const names = gaps.flatMap((gap) => (gap.message === message && gap.machineName) || []);
    return names.length > 0 ? `${names.join(', ')}: ${message}` : message;
  });
}

/** Of its one edit, or of all its plan's steps. */
export function diffOf({ fileEdit, stepDiffs }: HistoryChange): string {
  return fileEdit?.diff ?? stepDiffs.map(({ diff }) => diff.trimEnd()).join('\n');
}

function changeText(change: HistoryChange, quote: (text: string) => string): string {
  const { hidden, fileEdit, command, requester, approvers } = change;
  if (hidden) return `${verdictLabel(change)} (the rest is outside your scope)`;
  const what = fileEdit ? `edit of ${quote(fileEdit.path)}` : quote(command);
  const approvedBy = approvers.map(({ name }) => name).join(' and ');
  return `${verdictLabel(change)}, asked by ${requester?.name}, approved by ${approvedBy}: ${what}`;
}
