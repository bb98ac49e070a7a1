import { messageOf, NyxError, Status } from '@nythronix/kit/common/errors';
import { prepare } from '../prepare.ts';
import type { AgentSettings } from '../settings.ts';
import { enrol } from './enrol.ts';
import { ping } from './gateway.ts';
import { type Identity, storedIdentity } from './identity.ts';

const GIVE_UP_MS = 5000;

/** The `enrol` command. It gives up soon, since a person is waiting, and says what happened. */
export async function ensureEnrolled(settings: AgentSettings, { again }: { again: boolean }): Promise<string> {
  await prepare(settings);
  const identity = again ? undefined : await storedIdentity(settings.NYX_AGENT_DIR);
  if (identity && (await isAccepted(settings, identity))) return 'This machine is enrolled already.';

  // It gives up only between attempts, and not after the first: a slow server may have spent the token on that one.
  const deadline = performance.now() + GIVE_UP_MS;
  let failures = 0;
  await enrol(settings, (reason) => {
    if (++failures > 1 && performance.now() > deadline) throw unreachable(settings, reason);
  });
  return 'Enrolled.';
}

async function isAccepted(settings: AgentSettings, identity: Identity): Promise<boolean> {
  try {
    await ping(settings, identity);
    return true;
  } catch (error) {
    if (error instanceof NyxError && error.status === Status.UNAUTHENTICATED) return false;
    throw unreachable(settings, messageOf(error));
  }
}

function unreachable({ NYX_SERVER }: AgentSettings, reason: string): Error {
  return new Error(`Cannot reach the control plane at ${NYX_SERVER}. ${reason}`);
}
