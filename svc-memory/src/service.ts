import type { Logger } from '@nythronix/kit/client/log';
import { openPlatform } from '@nythronix/kit/service/platform';
import { repeat, type Running } from '@nythronix/kit/client/running';
import { MemoryInternalServiceDefinition, MemoryServiceDefinition } from '@nythronix/proto/memory';
import { Chat } from './domain/chat.ts';
import { Notes } from './domain/notes.ts';
import { RollupQueue } from './domain/rollupQueue.ts';
import { Rollups } from './domain/rollups.ts';
import { internalHandlers } from './handlers/internalHandlers.ts';
import { memoryHandlers } from './handlers/memoryHandlers.ts';
import type { Settings } from './settings.ts';
import { schema } from './store/schema.ts';
import { memoryMasker } from './domain/memoryMasker.ts';
import { indexNotes } from './store/searchNotes.ts';

export async function startMemoryService(settings: Settings, log: Logger): Promise<Running> {
  const platform = await openPlatform(schema, settings, log);
  const { database, wakeups, mesh } = platform;
  const chat = new Chat(mesh);
  const sources = { database, chat };
  const queue = new RollupQueue(sources, wakeups, settings, log);
  const notes = new Notes(sources, queue);
  const rollups = new Rollups(sources, { queue, wakeups, retryMs: settings.NYX_ROLLUP_RETRY_SECS * 1000 });

  return platform.serve(
    (routes) => {
      // The gateway serves these two.
      const { maskSecret: _mask, listMaskings: _list, ...methods } = MemoryServiceDefinition.methods;
      routes.add({ ...MemoryServiceDefinition, methods }, memoryHandlers({ sources, notes, rollups }));
      routes.add(MemoryInternalServiceDefinition, internalHandlers(rollups, memoryMasker(database)));
    },
    [queue, repeat({ name: 'indexing', intervalMs: 60_000, log }, (signal) => indexNotes(database, signal))],
  );
}
