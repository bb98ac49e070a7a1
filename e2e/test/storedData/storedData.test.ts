import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { copySettings, LaunchedCopy, nythronix } from '@nythronix/e2e/LaunchedCopy';
import { buildOnce } from '@nythronix/e2e/mesh';
import { ScriptedModel } from '@nythronix/e2e/scriptedModel';
import { AuditServiceDefinition, Checkpoint } from '@nythronix/proto/audit';
import { SessionServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';
import { doMainJob } from '../launcher/mainJob.ts';
import { inventoryOf } from './inventoryOf.ts';

const SETS = join(import.meta.dirname, 'sets');
const versions = readdirSync(SETS).flatMap((name) => /^(.*)\.json$/.exec(name)?.[1] ?? []);

// `npm run store-data-set` adds a version's set. A released one is never made again.
for (const version of versions) {
  describe(`the data of release ${version}`, () => {
    const { signIn, checkpoint, inventory } = JSON.parse(readFileSync(join(SETS, `${version}.json`), 'utf8'));
    let model, copy, owner;

    before(async () => {
      await buildOnce();
      model = await ScriptedModel.start();
      const settings = await copySettings(model.env);
      expect(await nythronix(['restore', join(SETS, `${version}.tar.gz`)], settings)).to.include({ exitCode: 0 });
      copy = await new LaunchedCopy(settings).ready();
      owner = copy.owner();
    });
    after(() => Promise.all([copy?.stop(), model.stop()]));

    it('opens whole', async () => {
      const found = await inventoryOf(owner);

      for (const [kind, items] of Object.entries(inventory)) expect(found[kind], kind).to.deep.include.members(items);
    });

    it('lets its people sign in', async () => {
      const { signedIn } = await owner.client(SessionServiceDefinition).signIn(signIn);

      expect(signedIn.operator).to.include({ email: signIn.email });
    });

    it('goes on working, with its notes in the prompt and an audit chain that meets its old checkpoint', async () => {
      await doMainJob(owner, model);

      const request = { checkpoint: Checkpoint.fromJSON(checkpoint) };
      expect(await owner.client(AuditServiceDefinition).verifyChain(request)).to.include({ whole: true });
      expect(model.requests[0].raw).to.contain(inventory.notes[0].text);
    });
  });
}
