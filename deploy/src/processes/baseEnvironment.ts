const HARMLESS_NAMES = ['PATH', 'HOME', 'USER', 'LOGNAME', 'LANG', 'TZ', 'TMPDIR', 'NODE_EXTRA_CA_CERTS'];

/** The part of our environment that every child gets. The rest may hold anyone's secrets. */
export function baseEnvironment(): Record<string, string | undefined> {
  return Object.fromEntries(HARMLESS_NAMES.map((name) => [name, process.env[name]]));
}
