import type { ReplyCall } from '../model/protocol.ts';

/** What a step took out of the task's limits. Waiting for a person, or for what they approved, is free. */
export interface Cost {
  tokens?: number;
  workMs?: number;
}

export interface Call extends ReplyCall {
  /** Why it cannot be made. Its name and arguments have then been repaired, for the sake of the history. */
  fault?: string;
}

/** A message from the channel. */
export interface InputStep {
  kind: 'input';
  sequence: number;
  text: string;
}

/** How a task was shortened to fit a prompt. Exchanges, each a reply with its results, are counted from the oldest. */
export interface Cut {
  /** How many there were. They go without their signed reasoning, and later ones go whole. */
  exchanges: number;
  /** How many have their results shortened, and how many are left out. */
  shrunk: number;
  dropped: number;
  /** The messages up to this one are shortened, except the first. */
  shrunkInputs: number;
  thoughtBytes: number;
  /** The most that the background, an argument or a result may take. */
  pieceBytes: number;
}

/** What a reply was given for, so that any process can tell whether its prompt still starts the same. */
export interface PromptRecord {
  model: string;
  digest: string;
  cut: Cut;
}

/** A reply that calls tools, stored before any is called. One with no calls was said while an older call was open. */
export interface ReplyStep {
  kind: 'reply';
  text: string;
  calls: Call[];
  fields: Record<string, unknown>;
  /** Unset in steps of format 1. */
  prompt?: PromptRecord;
}

/** A card was posted for a call, so a successor goes straight back to waiting for it. */
export interface CardStep {
  kind: 'card';
  callId: string;
  approvalId: string;
}

export interface ResultStep {
  kind: 'result';
  callId: string;
  text: string;
  /** The call's card was not approved. The reply's later changes may count on it, so they are skipped. */
  isDeclined?: boolean;
  /** The call ran as a plain read that was denied or partial, or did not run for its form. The same again gets a card. */
  fellShort?: boolean;
}

/** Stands in for a reply that could not be used, and tells the model why. */
export interface CorrectionStep {
  kind: 'correction';
  text: string;
}

export type Step = (InputStep | ReplyStep | CardStep | ResultStep | CorrectionStep) & Cost;
