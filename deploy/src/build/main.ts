import { parseArgs } from 'node:util';
import { messageOf } from '@nythronix/kit/common/errors';
import { buildProduct } from './buildProduct.ts';

const { values } = parseArgs({ options: { 'no-web': { type: 'boolean' } } });
try {
  await buildProduct({ web: !values['no-web'] });
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
