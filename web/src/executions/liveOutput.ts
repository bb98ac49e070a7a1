import type { Execution, OutputChunk } from '@nythronix/proto/exec';
import { useSyncExternalStore } from 'react';
import { onLiveEvent } from '../live/liveEvents.ts';

const KEPT_EXECUTIONS = 100;
const KEPT_CHARACTERS = 65_536;

interface Stream {
  /** A chunk can end inside a character. */
  decoder: TextDecoder;
  seenBytes: number;
}

/** What the server passes on and never logs, so it exists only in this tab's memory. */
interface LiveOutput {
  text: string;
  stdout: Stream;
  stderr: Stream;
  /** With a secret's output, for the person who ran it. */
  privateExecution?: Execution;
}

const outputs = new Map<string, LiveOutput>();

function newStream(): Stream {
  return { decoder: new TextDecoder(), seenBytes: 0 };
}

/** After a dropped link the agent sends its output again from the start. */
function append(known: LiveOutput, { isStderr, offset, data }: OutputChunk): Partial<LiveOutput> {
  const stream = isStderr ? known.stderr : known.stdout;
  const unseen = data.subarray(Math.max(0, stream.seenBytes - offset));
  stream.seenBytes = Math.max(stream.seenBytes, offset + data.length);
  return { text: (known.text + stream.decoder.decode(unseen, { stream: true })).slice(-KEPT_CHARACTERS) };
}

function update(executionId: string, change: (known: LiveOutput) => Partial<LiveOutput>): void {
  const known = outputs.get(executionId) ?? { text: '', stdout: newStream(), stderr: newStream() };
  outputs.delete(executionId);
  outputs.set(executionId, { ...known, ...change(known) });
  const [stalestId] = outputs.keys();
  if (stalestId && outputs.size > KEPT_EXECUTIONS) outputs.delete(stalestId);
}

onLiveEvent((event) => {
  if (event.kind !== 'update' || !event.update.live) return;
  const { output, privateExecution } = event.update.live;
  if (privateExecution) update(privateExecution.id, () => ({ privateExecution }));
  if (output) update(output.executionId, (known) => append(known, output));
});

export function useLiveOutput(executionId: string): LiveOutput | undefined {
  return useSyncExternalStore(onLiveEvent, () => outputs.get(executionId));
}
