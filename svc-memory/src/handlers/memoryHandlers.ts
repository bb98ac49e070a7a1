import type { Caller } from '@nythronix/kit/service/serve';
import type { MemoryServiceImplementation } from '@nythronix/proto/memory';
import type { Notes } from '../domain/notes.ts';
import { promptMemory } from '../domain/promptMemory.ts';
import { recall } from '../domain/recall.ts';
import type { Sources } from '../domain/records.ts';
import type { Rollups } from '../domain/rollups.ts';

interface Domain {
  sources: Sources;
  notes: Notes;
  rollups: Rollups;
}

export function memoryHandlers({
  sources,
  notes,
  rollups,
}: Domain): Omit<MemoryServiceImplementation<Caller>, 'maskSecret' | 'listMaskings'> {
  return {
    async remember(request, { principal }) {
      return { note: await notes.remember(principal, request) };
    },
    async recall(request, { principal }) {
      return { recollections: await recall(sources, principal, request) };
    },
    getPromptMemory(request, { principal }) {
      return promptMemory(sources, principal, request);
    },
    watchRollups(request, { principal, signal }) {
      return rollups.follow(principal, request, signal);
    },
    async commitRollup(request, { principal }) {
      await rollups.commit(principal, request);
      return {};
    },
    async listSummaries(request, { principal }) {
      const { items, nextPageToken } = await rollups.list(principal.organizationId, request);
      return { summaries: items, nextPageToken };
    },
    async listNotes(request, { principal }) {
      const { items, nextPageToken } = await notes.list(principal.organizationId, request);
      return { notes: items, nextPageToken };
    },
    async supersedeNote(request, { principal }) {
      return { note: await notes.supersede(principal, request) };
    },
  };
}
