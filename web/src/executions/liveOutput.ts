import type { Execution } from '@nythronix/proto/exec';
import { useSyncExternalStore } from 'react';
import { onLiveEvent } from '../live/liveEvents.ts';

const KEPT_EXECUTIONS = 100;
const KEPT_CHARACTERS = 65_536;

/** What the server passes on and never logs, so it exists only in this tab's memory. */
interface LiveOutput {
  text: string;
  /** One for each of stdout and stderr, since a chunk can end inside a character. */
  decoders: [TextDecoder, TextDecoder];
  /** With a secret's output, for the person who ran it. */
  privateExecution?: Execution;
}

const outputs = new Map<string, LiveOutput>();

function update(executionId: string, change: (known: LiveOutput) => Partial<LiveOutput>): void {
  const known = outputs.get(executionId) ?? { text: '', decoders: [new TextDecoder(), new TextDecoder()] };
  outputs.delete(executionId);
  outputs.set(executionId, { ...known, ...change(known) });
  const [stalestId] = outputs.keys();
  if (stalestId && outputs.size > KEPT_EXECUTIONS) outputs.delete(stalestId);
}

onLiveEvent((event) => {
  if (event.kind !== 'update' || !event.update.live) return;
  const { output, privateExecution } = event.update.live;
  if (privateExecution) update(privateExecution.id, () => ({ privateExecution }));
  if (output) {
    update(output.executionId, ({ text, decoders }) => ({
      text: (text + decoders[output.isStderr ? 1 : 0].decode(output.data, { stream: true })).slice(-KEPT_CHARACTERS),
    }));
  }
});

export function useLiveOutput(executionId: string): LiveOutput | undefined {
  return useSyncExternalStore(onLiveEvent, () => outputs.get(executionId));
}
