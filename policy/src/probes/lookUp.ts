import { lookup } from 'node:dns/promises';

const LOOK_UP_MS = 10_000;

/** A name's addresses, by the machine's own resolver. It throws if there are none. */
export function lookUp(name: string): Promise<string[]> {
  return new Promise((resolve, reject) => {
    const fail = (why: string): void => reject(new Error(`${name} does not resolve on this machine (${why}).`));
    const timer = setTimeout(() => fail(`no answer in ${LOOK_UP_MS / 1000} s`), LOOK_UP_MS);
    lookup(name, { all: true })
      .finally(() => clearTimeout(timer))
      .then(
        (found) => resolve(found.map(({ address }) => address)),
        (error: NodeJS.ErrnoException) => fail(error.code ?? error.message),
      );
  });
}
