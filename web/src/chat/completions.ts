import type { Member } from '@nythronix/proto/chat';
import type { Machine, Runbook } from '@nythronix/proto/exec';
import { wordFor } from '../i18n/wordFor.ts';
import { words as runbookWords } from '../runbooks/words.ts';
import { memberStatusWords, words } from './words.ts';

const SHOWN_COMPLETIONS = 8;

export interface Completion {
  /** Replaces the word before the caret. */
  word: string;
  detail?: string;
}

export function wordBefore(text: string): string {
  return text.split(/\s/).at(-1) ?? '';
}

/** What could finish the text before the caret: `/run`, then a machine or a label after it; elsewhere a worker. */
export function completionsFor(
  beforeCaret: string,
  workers: Member[],
  machines: Machine[],
  runbooks: Runbook[] = [],
): Completion[] {
  const typed = wordBefore(beforeCaret).toLowerCase();
  const earlier = beforeCaret
    .slice(0, beforeCaret.length - typed.length)
    .trim()
    .toLowerCase();
  const named = runbooks.map(({ name, description }) => ({ word: name, detail: description }));
  return (earlier === '/runbook' ? named : candidates(earlier, typed, workers, machines))
    .filter(({ word }) => word.toLowerCase().startsWith(typed))
    .slice(0, SHOWN_COMPLETIONS);
}

function candidates(earlier: string, typed: string, workers: Member[], machines: Machine[]): Completion[] {
  if (earlier === '' && typed.startsWith('/'))
    return [
      { word: '/run', detail: words.runHint },
      { word: '/runbook', detail: runbookWords.composerHint },
    ];
  if (earlier.startsWith('/runbook ')) return typed.startsWith('@') ? targets(machines) : [];
  if (earlier === '/run') return typed === '' || typed.startsWith('@') ? targets(machines) : [];
  if (earlier.startsWith('/run ') || !typed.startsWith('@')) return [];
  return workers.map(({ name, status }) => ({ word: `@${name}`, detail: wordFor(memberStatusWords, status) }));
}

function targets(machines: Machine[]): Completion[] {
  const counts = new Map<string, number>();
  for (const [key, value] of machines.flatMap(({ labels }) => Object.entries(labels))) {
    counts.set(`@${key}=${value}`, (counts.get(`@${key}=${value}`) ?? 0) + 1);
  }
  return [
    ...machines.map(({ name, facts }) => ({ word: `@${name}`, detail: facts?.os })),
    ...Array.from(counts, ([word, count]) => ({ word, detail: words.machinesCount(count) })),
  ];
}
