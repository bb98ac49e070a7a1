import { editOf, isSameValue } from '@nythronix/kit/common/edits';
import type { Edit } from '@nythronix/proto/common';
import { type ChangeEvent, createElement, type ReactNode, useRef, useState } from 'react';
import type { Conflict } from './ConflictCallout.tsx';
import { FieldNotes } from './FieldNotes.tsx';
import { refusedField } from './refusedField.ts';

export interface Field<Value> {
  label: string;
  /** For a value that is typed as text, such as a list. */
  text?: { format(value: Value): string; parse(text: string): Value };
  /** Words the value in a conflict, if its own form would not do. */
  show?(value: Value): string | string[];
}

/** What a form needs to know of an edit. */
export interface EditState {
  conflicts: Conflict[];
  /** The fields that show their own conflict and refusal. The form shows the rest. */
  fieldsWithNotes: Set<string>;
  /** The field that a failed save concerns, if that can be told. */
  fieldRefusedBy(error: unknown): string | undefined;
  /** Forgets what was saved, once the record has been read again. */
  settle(): void;
}

export interface Editor<Values> extends EditState {
  /** The props of a field's input. */
  input<Shown = string>(
    key: keyof Values,
  ): {
    label: string;
    value: Shown;
    onChange: (next: Shown | ChangeEvent) => void;
    inputContainer: (input: ReactNode) => ReactNode;
  };
  /** The record with what was typed. */
  values(): Values;
  /** Sends the changed fields, if there are any, with the values that they had when the person began. */
  save(send: (changes: Partial<Values>, edit: Edit) => Promise<unknown>): Promise<void>;
}

interface Draft {
  typed: unknown;
  read: unknown;
}

/** Edits a live record. A field follows the record until the person touches it, and then keeps what they typed. */
export function useEdit<Values extends object>(
  record: Values,
  fields: { [Key in keyof Values]?: Field<Values[Key]> },
): Editor<Values> {
  type Key = keyof Values;
  const [drafts, setDrafts] = useState(new Map<Key, Draft>());
  const [fieldsWithNotes] = useState(new Set<string>());
  const sent = useRef(drafts);
  const fieldOf = (key: Key): Field<unknown> => (fields[key] ?? { label: String(key) }) as Field<unknown>;
  const stored = (key: Key): unknown => fieldOf(key).text?.format(record[key]) ?? record[key];
  const parsed = (key: Key, { typed }: Draft): unknown => fieldOf(key).text?.parse(typed as string) ?? typed;

  function revise(key: Key, next: (draft: Draft | undefined) => Draft | undefined): void {
    setDrafts((before) => {
      const [after, draft] = [new Map(before), next(before.get(key))];
      if (draft) after.set(key, draft);
      else after.delete(key);
      return after;
    });
  }

  function change(key: Key, next: unknown): void {
    const input = (next as Partial<ChangeEvent<HTMLInputElement>> | undefined)?.currentTarget;
    const typed = input ? input.value : next;
    const read = record[key];
    revise(key, (draft) => (isSameValue(typed, stored(key)) ? undefined : { read, ...draft, typed }));
  }

  function conflictOver(key: Key, draft: Draft): Conflict[] {
    if (isSameValue(draft.read, record[key]) || isSameValue(draft.typed, stored(key))) return [];
    const field = fieldOf(key);
    const shown = (value: unknown): string | string[] =>
      field.show?.(value) ??
      (Array.isArray(value) ? (value as string[]) : (field.text?.format(value) ?? String(value)));
    return [
      {
        field: String(key),
        label: field.label,
        before: shown(draft.read),
        now: shown(record[key]),
        keepMine: () => revise(key, (mine) => mine && { ...mine, read: record[key] }),
        takeTheirs: () => revise(key, () => undefined),
      },
    ];
  }

  const collect = (pick: (key: Key, draft: Draft) => unknown): Partial<Values> =>
    Object.fromEntries([...drafts].map(([key, draft]) => [key, pick(key, draft)])) as Partial<Values>;

  return {
    conflicts: [...drafts].flatMap(([key, draft]) => conflictOver(key, draft)),
    fieldsWithNotes,
    fieldRefusedBy: (error) => refusedField(error, [...sent.current.keys()].map(String)),
    input: <Shown>(key: Key) => ({
      label: fieldOf(key).label,
      value: (drafts.has(key) ? drafts.get(key)?.typed : stored(key)) as Shown,
      onChange: (next: unknown) => change(key, next),
      inputContainer: (input) => createElement(FieldNotes, { field: String(key) }, input),
    }),
    values: () => ({ ...record, ...collect(parsed) }),
    async save(send) {
      sent.current = drafts;
      if (drafts.size === 0) return;
      const changes = collect(parsed);
      await send(
        changes,
        editOf(
          changes,
          collect((_, { read }) => read),
        ),
      );
    },
    settle() {
      // What was typed while the save was on its way stays, as a change to what was saved.
      for (const [key, saved] of sent.current) {
        revise(key, (draft) => (draft && draft !== saved ? { ...draft, read: parsed(key, saved) } : undefined));
      }
    },
  };
}
