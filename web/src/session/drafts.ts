import { useSyncExternalStore } from 'react';
import { useSelf } from './self.ts';

const PREFIX = 'nyx.draft.';
const listeners = new Set<() => void>();
/** Holds what the browser's storage has no room for. */
const unsaved = new Map<string, string>();

/** Null is no draft, and an empty text is one that has been opened. */
type Draft = string | null;
type SetDraft = (next: Draft | ((present: Draft) => Draft)) => void;

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function read(key: string): Draft {
  return unsaved.get(key) ?? sessionStorage.getItem(key);
}

function write(key: string, draft: Draft): void {
  unsaved.delete(key);
  sessionStorage.removeItem(key);
  try {
    if (draft !== null) sessionStorage.setItem(key, draft);
  } catch {
    unsaved.set(key, draft ?? '');
  }
  for (const listener of listeners) listener();
}

/**
 * Text that one account has typed about a subject and not yet sent. It outlives its field and a reload of the tab,
 * and can be set after the field has gone.
 */
export function useDraft(subjectId: string): [Draft, SetDraft] {
  const key = `${PREFIX}${useSelf().operator.id}.${subjectId}`;
  const draft = useSyncExternalStore(subscribe, () => read(key));
  return [draft, (next) => write(key, typeof next === 'function' ? next(read(key)) : next)];
}

/** A session can end without a sign-out, and leave its drafts in the tab. */
export function forgetDraftsOfOthers(accountId: string): void {
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(PREFIX) && !key.startsWith(`${PREFIX}${accountId}.`)) sessionStorage.removeItem(key);
  }
}
