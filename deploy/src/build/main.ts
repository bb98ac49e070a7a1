// It runs before the contracts' code is generated, so it must import nothing that needs that code, as kit does.
import { parseArgs } from 'node:util';
import { buildProduct } from './buildProduct.ts';

const { values } = parseArgs({ options: { 'no-web': { type: 'boolean' } } });
try {
  await buildProduct({ web: !values['no-web'] });
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
