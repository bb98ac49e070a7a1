import type { RootHookObject } from 'mocha';
import { endFile, endRun } from './cleanups.ts';

export const mochaHooks: RootHookObject = {
  beforeAll(this: Mocha.Context) {
    const lastSuiteByFile = new Map(this.test?.parent?.suites.map((suite) => [suite.file, suite]));
    for (const suite of lastSuiteByFile.values()) suite.afterAll('clean up after the file', endFile);
  },
  afterAll: endRun,
};
