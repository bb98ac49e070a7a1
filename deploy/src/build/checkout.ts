import { fileURLToPath } from 'node:url';

/** The repository's root. Only code that runs from source may use it; bundles live elsewhere. */
export const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));
