import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { CONFIGURATION_PAGE, configurationPage } from '../src/docs/configurationPage.ts';

describe('docs/configuration.md', () => {
  it('lists every setting as the code defines it', async () => {
    expect(readFileSync(CONFIGURATION_PAGE, 'utf8'), 'run `npm run docs:settings`').to.equal(await configurationPage());
  });
});
