import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { invalid } from '@nythronix/kit/common/errors';

const MIN_CHARACTERS = 8;
/** scrypt's N. Each hash records its own, so this can rise. */
const COST = 2 ** 15;

function derive(password: string, salt: string, cost: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    // Keyboards differ in how they compose a letter such as й.
    scrypt(password.normalize('NFKC'), salt, 32, { cost, maxmem: 2048 * cost }, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

export async function hashNewPassword(password: string): Promise<string> {
  if (Array.from(password).length < MIN_CHARACTERS) {
    throw invalid('auth.weak_password', { least: MIN_CHARACTERS });
  }
  const salt = randomBytes(16).toString('hex');
  return ['scrypt', COST, salt, (await derive(password, salt, COST)).toString('hex')].join('$');
}

/** Takes as long with no hash as with one, so the time does not tell whether an account exists. */
export async function matchesPassword(password: string, hash = ''): Promise<boolean> {
  const [, cost = COST, salt = '', expected] = hash.split('$');
  const actual = await derive(password, salt, Number(cost));
  return expected !== undefined && timingSafeEqual(actual, Buffer.from(expected, 'hex'));
}
