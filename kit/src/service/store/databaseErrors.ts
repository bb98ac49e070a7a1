export function driverField(error: unknown, name: 'errno' | 'code' | 'fatal'): unknown {
  return error instanceof Error ? Reflect.get(error, name) : undefined;
}

export function isDuplicateKey(error: unknown): boolean {
  return driverField(error, 'errno') === 1062;
}

/** A deadlock, a lock wait timeout or MariaDB's snapshot conflict: the transaction can be run again. */
export function isLockConflict(error: unknown): boolean {
  return [1213, 1205, 1020].includes(Number(driverField(error, 'errno')));
}

/** The connection broke, or the server is shutting down, full or too contended. */
export function isDatabaseAway(error: unknown): boolean {
  return (
    driverField(error, 'fatal') === true ||
    [1040, 1053, 1927].includes(Number(driverField(error, 'errno'))) ||
    isLockConflict(error) ||
    (error instanceof Error && /closed state|Query runner already released/.test(error.message))
  );
}

export function isMissingTable(error: unknown): boolean {
  return driverField(error, 'errno') === 1146;
}
