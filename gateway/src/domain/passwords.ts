import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { invalid } from '@nythronix/kit/common/errors';

const MIN_CHARACTERS = 8;
/** scrypt's N. Each hash records its own, so this can rise. */
const COST = 2 ** 15;

/** Stands for a password that a reset has ended. Nothing matches it, and the account is still someone's own. */
export const ENDED_PASSWORD = 'ended';

function derive(password: string, salt: string, cost: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    // Keyboards differ in how they compose a letter such as й.
    scrypt(password.normalize('NFKC'), salt, 32, { cost, maxmem: 2048 * cost }, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

/** Accounts with one email share a salt, so that a sign-in costs one derivation however many strangers claim it. */
export async function hashNewPassword(password: string, namesakes: { passwordHash: string }[] = []): Promise<string> {
  if (Array.from(password).length < MIN_CHARACTERS) {
    throw invalid('auth.weak_password', { least: MIN_CHARACTERS });
  }
  const shared = namesakes.map(({ passwordHash }) => passwordHash.split('$')[2]).find(Boolean);
  const salt = shared ?? randomBytes(16).toString('hex');
  return ['scrypt', COST, salt, (await derive(password, salt, COST)).toString('hex')].join('$');
}

/** Tests hashes against one password. No hash takes as long as one, so the time does not tell whether an account exists. */
export function matcherOf(password: string): (hash?: string) => Promise<boolean> {
  const keys = new Map<string, Buffer>();
  return async (hash = '') => {
    const [, cost = COST, salt = '', expected] = hash.split('$');
    const actual = keys.get(`${cost}$${salt}`) ?? (await derive(password, salt, Number(cost)));
    keys.set(`${cost}$${salt}`, actual);
    return expected !== undefined && timingSafeEqual(actual, Buffer.from(expected, 'hex'));
  };
}
