import { EXPORT_FORMATS } from '@nythronix/kit/common/auditExport';
import { Checkpoint, type EventFilter } from '@nythronix/proto/audit';
import { api, NO_TIME_LIMIT } from '../api/api.ts';
import { download } from '../ui/download.ts';

export async function exportEvents(filter: EventFilter, format: keyof typeof EXPORT_FORMATS): Promise<void> {
  const { head, line } = EXPORT_FORMATS[format];
  const parts: BlobPart[] = [head];
  for await (const { events } of api.audit.exportEvents({ filter }, NO_TIME_LIMIT)) {
    parts.push(new Blob(events.map(line))); // The browser may keep a Blob on disk.
  }
  download(`audit.${format}`, parts);
}

export async function exportCheckpoint(): Promise<void> {
  const { checkpoint } = await api.audit.createCheckpoint({});
  if (checkpoint) download('audit-checkpoint.json', [JSON.stringify(Checkpoint.toJSON(checkpoint))]);
}
