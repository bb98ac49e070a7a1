import type { Database } from '@nythronix/kit/database';
import { type Masking, maskText } from '@nythronix/kit/maskText';
import { type ChannelHead, readHeads } from '../../store/channels.ts';
import { findHolding, replaceMessage } from '../../store/messages.ts';
import { contentOf, findStepKeys, stepEntity } from '../../store/steps.ts';

const ENTRIES_AT_ONCE = 10_000;

/** Replaces a text in an organization's messages and task steps. It can be cut short and done again. */
export async function maskEverywhere(database: Database, organizationId: string, masking: Masking): Promise<void> {
  if (masking.text === '') return;
  await maskSteps(database, organizationId, masking);
  for (const head of await readHeads(database.manager, organizationId)) {
    await maskChannel(database, organizationId, head, masking);
  }
}

/** The text as it is, and as it reads inside a JSON string, such as a skill call's arguments. */
function spellingsOf({ text, mask }: Masking): Masking[] {
  const escaped = (value: string): string => JSON.stringify(value).slice(1, -1);
  return escaped(text) === text
    ? [{ text, mask }]
    : [
        { text: escaped(text), mask: escaped(mask) },
        { text, mask },
      ];
}

async function maskChannel(
  { manager }: Database,
  organizationId: string,
  { id: channelId, lastSequence }: ChannelHead,
  masking: Masking,
): Promise<void> {
  const spellings = spellingsOf(masking);
  const texts = spellings.map(({ text }) => text);
  for (let after = 0; after < lastSequence;) {
    const through = after + ENTRIES_AT_ONCE;
    const found = await findHolding(manager, { organizationId, channelId }, { texts, after, through });
    for (const { message } of found) {
      await replaceMessage(manager, organizationId, {
        ...spellings.reduce(maskText, message),
        id: message.id,
        channelId,
      });
    }
    after = found.at(-1)?.message.sequence ?? through;
  }
}

async function maskSteps({ manager }: Database, organizationId: string, masking: Masking): Promise<void> {
  for (const key of await findStepKeys(manager, organizationId)) {
    const step = await manager.findOneBy(stepEntity, key);
    const masked = step && maskInJson(step.contentJson, masking);
    if (masked && masked !== step.contentJson) await manager.update(stepEntity, key, contentOf(masked));
  }
}

/**
 * Masks inside each string of a JSON text, and again inside strings that hold JSON themselves, however they were
 * escaped. A string that does not hold the text keeps its bytes.
 */
export function maskInJson(json: string, masking: Masking): string {
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"/g, (literal) => {
    const value = parseString(literal);
    if (value === undefined) return literal;
    const masked = maskText(maskInJson(value, masking), masking);
    return masked === value ? literal : JSON.stringify(masked);
  });
}

function parseString(literal: string): string | undefined {
  try {
    return JSON.parse(literal) as string;
  } catch {
    return undefined;
  }
}
