import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ScriptedModel, Turn } from '@nythronix/e2e/scriptedModel';
import { sharedFolder } from '@nythronix/e2e/sharedFolder';
import { TestChannel } from '@nythronix/e2e/TestChannel';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';

/** An answer that repeats what the model was last told. */
export const echo: Turn = ({ last }) => last;

/** A result without the ids by which it can be cited. */
export const withoutIds = (text: string) => text.replaceAll(/ Id: \S+/g, '');

export const read = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);

/** A path in a new folder, with a file there if content is given. */
export function pathFor(content?: string, name = 'file') {
  const path = join(sharedFolder(), name);
  if (content !== undefined) {
    writeFileSync(path, content);
    chmodSync(path, 0o666);
  }
  return path;
}

export async function channelWith(organization: TestOrganization, ...workers: string[]) {
  const channel = await organization.addChannel(`channel-${randomUUID().slice(0, 8)}`);
  for (const worker of workers) {
    await organization.owner.client(ChannelServiceDefinition).addWorker({ channel: channel.id, worker });
  }
  return new TestChannel(organization.owner, channel);
}

/** Queues a turn that the model gives only on `release`. `asked` resolves once the request is there. */
export function holdTurn(model: ScriptedModel, answer: Exclude<Turn, Function>) {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const asked = new Promise<void>((resolve) => {
    model.script(() => {
      resolve();
      return released.then(() => answer);
    });
  });
  return { asked, release };
}
