import { join } from 'node:path';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { runCommand } from '@nythronix/e2e/runCommand';
import { expect } from 'chai';

describe('a process whose credential is void', () => {
  for (const program of ['worker', 'messenger']) {
    it(`exits as a failure and names the cause, as the ${program}`, async () => {
      const { server } = await sharedMesh();
      const env = { NYX_SERVER: server, [`NYX_${program.toUpperCase()}_TOKEN`]: 'void' };
      const { exitCode, stdout } = await runCommand(process.execPath, [join(CHECKOUT, `dist/${program}.mjs`)], { env });
      expect(exitCode).to.equal(1);
      expect(stdout).to.match(/"level":"fatal".*"msg":"[^"]*credential/);
    });
  }
});
