import { objection, quoted, type Objection } from '../objection.ts';
import { reason } from '../reasons.ts';
import { spellingsOf } from '../secrets/spellingsOf.ts';

/** Opening a watchdog arms it, opening a tape rewinds it, and reading /proc/kmsg takes messages from the system's log. */
const CHANGED_BY_READING = /^dev\/(?!(null|zero|u?random|stdin|kmsg|shm(\/.*)?)$)|^proc\/kmsg$|^sys\/.*\/trace_pipe/;

const MAY_BE_A_DEVICE = /dev|proc|sys/;
/** These give the same to every reader, so reading takes nothing from anyone. */
export const HARMLESS_DEVICE = /^\/dev\/(null|zero|u?random|stdin|kmsg)$/;

export function pipeObjection(path: string): Objection {
  return objection(reason('policy.stream', { path: quoted(path) }), 'other');
}

export function deviceObjections(path: string, directory?: string): Objection[] {
  if (!MAY_BE_A_DEVICE.test(path) && !MAY_BE_A_DEVICE.test(directory ?? '')) return [];
  const isDevice = spellingsOf(path, directory).some((names) => CHANGED_BY_READING.test(names.join('/')));
  return isDevice ? [objection(reason('policy.device', { path: quoted(path) }), 'other')] : [];
}
