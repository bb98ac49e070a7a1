import type { ProgramSource } from '../programs/findProgram.ts';

/** A machine that cannot fetch one server cannot fetch the other, so one command installs both. */
export const BOTH_SERVERS = {
  packages: {
    'apt-get': 'mariadb-server-core mariadb-client-core redis-server',
    dnf: 'mariadb-server redis',
    zypper: 'mariadb redis',
    pacman: 'mariadb redis',
    apk: 'mariadb redis',
    brew: 'mariadb redis',
  },
  otherwise:
    'Nythronix needs MariaDB or MySQL, and Redis. With micromamba on PATH it fetches both, and needs no root. ' +
    'To use servers of your own, set NYX_MYSQL_URL and NYX_REDIS_URL.',
} satisfies ProgramSource['byHand'];
