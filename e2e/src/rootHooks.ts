import { endRun } from './cleanups.ts';

export const mochaHooks = { afterAll: endRun };
