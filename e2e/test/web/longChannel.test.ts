import { randomUUID } from 'node:crypto';
import { button, openCabinet, say, sees, timeline } from '@nythronix/e2e/browser';
import { eventually } from '@nythronix/e2e/eventually';
import { fillChannel } from '@nythronix/e2e/fillChannel';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { expect } from 'chai';

const LENGTH = 100_000;

describe('a channel of 100,000 messages', () => {
  let mesh, organization, page, channels;
  const post = (text) => channels.sendMessage({ requestId: randomUUID(), channel: 'general', text });

  /** The numbers of the lines that are on the screen. */
  const inView = () =>
    timeline(page).evaluate((log) => {
      const { top, bottom } = log.getBoundingClientRect();
      return [...log.querySelectorAll('.typed')]
        .filter((line) => line.getBoundingClientRect().bottom > top && line.getBoundingClientRect().top < bottom)
        .map((line) => Number(line.textContent.replace('line ', '')));
    });

  before(async () => {
    mesh = await sharedMesh({ web: true });
    organization = await mesh.newOrganization();
    channels = organization.owner.client(ChannelServiceDefinition);
    await post('The replica lagged in March.');
    await fillChannel(mesh, organization, organization.general.id, LENGTH);
    page = await openCabinet(mesh, organization.owner);
  });

  it('opens at its end, having fetched and drawn only a little of it', async () => {
    await eventually(async () => expect(await inView()).to.include(LENGTH));
    const fetchedBytes = await page.evaluate(() =>
      performance
        .getEntriesByType('resource')
        .filter(({ name }) => name.endsWith('/ListMessages'))
        .reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0),
    );
    expect(fetchedBytes).to.be.within(1, 100_000);
    expect(await timeline(page).locator('.typed').count()).to.be.below(80);
  });

  it('scrolls back over several pages, with no gap or repeat', async () => {
    await timeline(page).hover();
    await eventually(async () => {
      await page.mouse.wheel(0, -1500);
      return (await inView())[0] < LENGTH - 350;
    });
    await eventually(async () => {
      const numbers = await inView();
      expect(numbers).to.have.length.above(10);
      expect(numbers).to.deep.equal(numbers.map((_, index) => numbers[0] + index));
    });
  });

  it('stays where the reader is when a message comes, until they ask for the latest', async () => {
    await post(`line ${LENGTH + 1}`);
    await page.getByRole('link', { name: 'general' }).waitFor();
    expect((await inView()).at(-1)).to.be.below(LENGTH - 300);

    await button(page, 'To the latest').click();

    await eventually(async () => expect(await inView()).to.include(LENGTH + 1));
  });

  it('finds its first message, opens the channel there, and returns to the end on a post', async () => {
    await page.keyboard.press('Control+K');
    await page.getByRole('searchbox').fill('replica');
    await page.getByRole('link', { name: /lagged in March/ }).click();
    await sees(page.locator('[data-marked]'), 'The replica lagged in March.');

    await say(page, `line ${LENGTH + 2}`);

    await eventually(async () => expect(await inView()).to.include(LENGTH + 2));
  });
});
