import { objection, quoted, type Objection } from '../objection.ts';
import { spellingsOf } from '../secrets/spellingsOf.ts';

/** Opening a watchdog arms it, opening a tape rewinds it, and reading /proc/kmsg takes messages from the system's log. */
const CHANGED_BY_READING = /^dev\/(?!(null|zero|u?random|stdin|kmsg|shm(\/.*)?)$)|^proc\/kmsg$|^sys\/.*\/trace_pipe/;

export function deviceObjections(path: string, directory?: string): Objection[] {
  const isDevice = spellingsOf(path, directory).some((names) => CHANGED_BY_READING.test(names.join('/')));
  return isDevice ? [objection(`${quoted(path)} is a device, which reading can change.`, 'other')] : [];
}
