import { EventFilter } from '@nythronix/proto/audit';

/** The filter lives in the address, so that a view of the log can be shared. Its days are the reader's, both included. */
export function filterOf(parameters: URLSearchParams): EventFilter {
  const { since, until, action, changes, ...fields } = Object.fromEntries(parameters);
  return EventFilter.create({
    ...fields,
    actionPrefix: action?.trim().toLowerCase(),
    changesOnly: Boolean(changes),
    since: momentOf(since, '00:00:00.000'),
    until: momentOf(until, '23:59:59.999'),
  });
}

function momentOf(day: string | undefined, clock: string): Date | undefined {
  const moment = new Date(`${day}T${clock}`);
  // A year that is still being typed reads as 0002.
  return moment.getTime() > 0 ? moment : undefined;
}
