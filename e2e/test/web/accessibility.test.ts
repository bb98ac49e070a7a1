import { button, openCabinet, PHONE, settled } from '@nythronix/e2e/browser';
import { busyOrganization } from '@nythronix/e2e/busyOrganization';
import { sharedMesh } from '@nythronix/e2e/mesh';
import axe from 'axe-core';
import { expect } from 'chai';

async function seriousFindings(page) {
  await settled(page);
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${page.url()} ${id}: ${html} ${failureSummary}`),
    );
}

const overflowsSideways = (page) =>
  page.evaluate(() =>
    [document.documentElement, ...document.querySelectorAll('main > [tabindex], [role=log]')].some(
      (box) => box.scrollWidth > box.clientWidth,
    ),
  );

describe('every page of the cabinet', function () {
  this.timeout(400_000);
  let mesh, scene;

  before(async () => {
    mesh = await sharedMesh({ web: true });
    scene = await busyOrganization(mesh);
  });

  const looks = {
    'light, in English, on a desk': {},
    'dark, in Russian, on a phone': { colorScheme: 'dark', locale: 'ru', ...PHONE },
  };
  for (const [look, options] of Object.entries(looks)) {
    it(`has no serious axe finding and fits its screen: ${look}`, async () => {
      const page = await openCabinet(mesh, scene.maya, options);
      const findings = [];
      for (const path of [...Object.values(scene.paths), '/sign-in/']) {
        await page.goto(mesh.url + path);
        findings.push(...(await seriousFindings(page)));
        if (await overflowsSideways(page)) findings.push(`${path} is wider than the screen`);
      }
      await page.close();
      expect(findings).to.deep.equal([]);
    });
  }

  it('has none in its dialogs', async () => {
    const page = await openCabinet(mesh, scene.maya);
    const findings = [];
    const openers = {
      workers: 'Create',
      machines: 'Add a machine',
      operators: 'Invite',
      audit: 'chat.approval.requested',
    };
    for (const [name, opener] of Object.entries(openers)) {
      await page.goto(mesh.url + scene.paths[name]);
      await button(page, opener).click();
      await page.getByRole('dialog').waitFor();
      findings.push(...(await seriousFindings(page)));
    }
    expect(findings).to.deep.equal([]);
  });
});
