import { objection, quoted, type Objection } from '../objection.ts';
import { spellingsOf } from '../secrets/spellingsOf.ts';

/** Opening a watchdog arms it, opening a tape rewinds it, and reading /proc/kmsg takes messages from the system's log. */
const CHANGED_BY_READING = /^dev\/(?!(null|zero|u?random|stdin|kmsg|shm(\/.*)?)$)|^proc\/kmsg$|^sys\/.*\/trace_pipe/;

const MAY_BE_A_DEVICE = /dev|proc|sys/;
/** These give the same to every reader, so reading takes nothing from anyone. */
export const HARMLESS_DEVICE = /^\/dev\/(null|zero|u?random|stdin|kmsg)$/;

export function pipeObjection(path: string): Objection {
  return objection(`${quoted(path)} is a pipe, socket or device: what a read takes from it is gone.`, 'other');
}

export function deviceObjections(path: string, directory?: string): Objection[] {
  if (!MAY_BE_A_DEVICE.test(path) && !MAY_BE_A_DEVICE.test(directory ?? '')) return [];
  const isDevice = spellingsOf(path, directory).some((names) => CHANGED_BY_READING.test(names.join('/')));
  return isDevice ? [objection(`${quoted(path)} is a device, which reading can change.`, 'other')] : [];
}
