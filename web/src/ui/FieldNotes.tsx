import { Stack } from '@mantine/core';
import { createContext, type ReactNode, use, useEffect, useRef } from 'react';
import { Callout, ErrorCallout } from './Callout.tsx';
import { type Conflict, ConflictCallout } from './ConflictCallout.tsx';
import { words } from './words.ts';

/** What a form has to say about its fields. */
interface Notes {
  conflicts: Conflict[];
  error: unknown;
  refusedField?: string;
  fieldsWithNotes?: Set<string>;
}

export const NotesContext = createContext<Notes>({ conflicts: [], error: undefined });

/** An input, with its conflict and its refusal beneath it. */
export function FieldNotes({ field, children }: { field: string; children?: ReactNode }): ReactNode {
  const { conflicts, error, refusedField, fieldsWithNotes } = use(NotesContext);
  const conflict = conflicts.find((one) => one.field === field);
  const isRefused = refusedField === field;
  const notes = useRef<HTMLDivElement>(null);
  useEffect(() => {
    fieldsWithNotes?.add(field);
    return () => void fieldsWithNotes?.delete(field);
  }, [fieldsWithNotes, field]);
  useEffect(() => {
    if (error) notes.current?.scrollIntoView({ block: 'center' });
  }, [error]);
  return (
    <>
      {children}
      {(conflict || isRefused) && (
        <Stack ref={notes} gap={6} my={6}>
          {conflict && <ConflictCallout of={conflict} />}
          {isRefused &&
            (conflict ? (
              <Callout tone="bad" role="alert">
                {words.chooseFirst}
              </Callout>
            ) : (
              <ErrorCallout error={error} />
            ))}
        </Stack>
      )}
    </>
  );
}
