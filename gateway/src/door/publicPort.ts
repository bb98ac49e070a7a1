export interface PublicPort {
  /** Takes no new caller from now on, and drops the remaining connections once `drained` settles. */
  stop(drained: Promise<void>): Promise<void>;
}
