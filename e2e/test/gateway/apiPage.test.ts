import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { type } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { API_PAGE, apiPage } from '@nythronix/deploy/docs/apiPage';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { runCommand } from '@nythronix/e2e/runCommand';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { testProgram } from '@nythronix/e2e/testPrograms';
import { expect } from 'chai';
import { createKey } from './support/calls.ts';

describe('docs/api.md', () => {
  const page = readFileSync(API_PAGE, 'utf8');

  it('is what the contracts say', async () => {
    expect(page === (await apiPage()), 'run `npm run docs:api`').to.equal(true);
  });

  describe('has an example that runs as printed', () => {
    let env: Record<string, string>;

    function codeUnder(heading: string, language: string): string {
      const section = page.slice(page.indexOf(`# ${heading}\n`));
      return new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(section)![1]!;
    }

    /** In a folder that holds nothing of the project's but its .proto files. */
    async function run(heading: string, { program, prepare }: { program: string; prepare?: (folder: string) => void }) {
      const cwd = temporaryFolder();
      cpSync(join(CHECKOUT, 'proto/nythronix'), join(cwd, 'proto/nythronix'), { recursive: true });
      prepare?.(cwd);
      const script = codeUnder('Examples', 'sh') + codeUnder(heading, 'sh');
      const PATH = [dirname(program), process.env.PATH].join(delimiter);
      return runCommand('sh', ['-e', '-c', script], { cwd, env: { ...env, PATH, npm_config_offline: 'true' } });
    }

    before(async function () {
      this.timeout(600_000);
      await Promise.all([testProgram('grpcurl'), testProgram('python-grpc-tools-protoc')]);
      const mesh = await sharedMesh();
      const team = await mesh.newOrganization();
      await team.addMachine({ name: 'local' });
      const { token } = await createKey(team.owner, ['read', 'exec']);
      env = { NYX_TOKEN: token, NYX_SERVER: mesh.server, NYX_URL: mesh.url };
    });

    it('for grpcurl, which finds the public services by reflection and the code in the standard details', async () => {
      const { stdout, stderr } = await run('grpcurl', { program: (await testProgram('grpcurl')).path });
      expect(stdout, stderr)
        .to.contain('nythronix.chat.v1.ChannelService')
        .and.not.match(/Internal|HostService/);
      expect(stdout)
        .to.contain('"SERVING"')
        .and.contain(btoa(`${type()}\n`));
      expect(stderr).to.match(/FailedPrecondition.*google\.rpc\.ErrorInfo.*"reason": "approval\.required"/s);
    });

    it('for TypeScript', async () => {
      const prepare = (folder: string): void => {
        symlinkSync(join(CHECKOUT, 'node_modules'), join(folder, 'node_modules'));
        writeFileSync(join(folder, 'example.mts'), codeUnder('TypeScript', 'ts'));
      };
      const { stdout, stderr } = await run('TypeScript', { program: process.execPath, prepare });
      expect(stdout, stderr).to.equal(`${type()}\n\napproval.required\n`);
    });

    it('for Python', async () => {
      const prepare = (folder: string): void =>
        writeFileSync(join(folder, 'example.py'), codeUnder('Python', 'python'));
      const { stdout, stderr } = await run('Python', {
        program: (await testProgram('python-grpc-tools-protoc')).path,
        prepare,
      });
      expect(stdout, stderr).to.equal(`${type()}\n\napproval.required\n`);
    });
  });
});
