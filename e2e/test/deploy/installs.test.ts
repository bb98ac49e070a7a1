import { describeInstall } from './describeInstall.ts';
import { packedProduct } from './packedProduct.ts';

describeInstall('the archive of npm pack', packedProduct);
