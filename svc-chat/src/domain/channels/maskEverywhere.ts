import type { Database } from '@nythronix/kit/service/store/database';
import { type Masking, maskText, textsOf } from '@nythronix/kit/common/maskText';
import type { Session } from '@nythronix/kit/service/store/session';
import { type ChannelHead, readHeads } from '../../store/channels.ts';
import { findHolding, replaceMessage } from '../../store/messages.ts';
import { maskInstructions } from '../../store/presets.ts';
import { findStep, findStepKeys, replaceStep, type StepKey } from '../../store/steps.ts';
import { findTasksByIds } from '../../store/tasks.ts';
import { maskZones } from '../../store/workers.ts';
import { raiseEpoch } from '../workers/presence.ts';
import { workerCatalog } from '../workers/workerCatalog.ts';

const ENTRIES_AT_ONCE = 10_000;

/** Replaces a text in an organization's messages, instructions and task steps. It can be cut short and done again. */
export async function maskEverywhere(database: Database, organizationId: string, masking: Masking): Promise<void> {
  if (masking.text === '') return;
  for (const head of await readHeads(database, organizationId)) {
    await maskChannel(database, organizationId, head, masking);
  }
  await maskZones(database, organizationId, masking);
  await maskInstructions(database, organizationId, masking);
  await maskSteps(database, organizationId, masking);
}

async function maskChannel(
  session: Session,
  organizationId: string,
  { id: channelId, lastSequence }: ChannelHead,
  masking: Masking,
): Promise<void> {
  const texts = textsOf(masking);
  for (let after = 0; after < lastSequence;) {
    const through = after + ENTRIES_AT_ONCE;
    const found = await findHolding(session, { organizationId, channelId }, { texts, after, through });
    for (const { message } of found) {
      await replaceMessage(session, organizationId, {
        ...maskText(message, masking),
        id: message.id,
        channelId,
      });
    }
    after = found.at(-1)?.message.sequence ?? through;
  }
}

/**
 * A worker's process has its own copy of a task's steps, and would go on showing the text to the model.
 * So it is restarted, and its successor carries on from the masked ones.
 */
async function maskSteps(database: Database, organizationId: string, masking: Masking): Promise<void> {
  const holding: StepKey[] = [];
  for (const key of await findStepKeys(database, organizationId)) {
    if (await maskedStep(database, key, masking)) holding.push(key);
  }
  if (holding.length === 0) return;
  const taskIds = [...new Set(holding.map(({ taskId }) => taskId))];
  const tasks = await findTasksByIds(database, taskIds);
  await database.transaction(async (transaction) => {
    for (const workerId of new Set(tasks.map((task) => task.workerId))) {
      const worker = await workerCatalog.lock(transaction, organizationId, workerId);
      await raiseEpoch(transaction, worker, { epochClaimed: false });
    }
    // The old copy may have added steps since the first look.
    for (const key of await findStepKeys(transaction, organizationId)) {
      const masked = taskIds.includes(key.taskId) && (await maskedStep(transaction, key, masking));
      if (masked) await replaceStep(transaction, key, masked);
    }
  });
}

/** Undefined if the step does not hold the text, or is gone. */
async function maskedStep(session: Session, key: StepKey, masking: Masking): Promise<string | undefined> {
  const step = await findStep(session, key);
  const masked = step ? maskInJson(step.contentJson, masking) : undefined;
  return masked === step?.contentJson ? undefined : masked;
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
