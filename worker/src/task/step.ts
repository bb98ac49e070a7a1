import type { ReplyCall } from '../model/replyAssembler.ts';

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

/** A reply that calls tools. It is stored before any of them is called. */
export interface ReplyStep {
  kind: 'reply';
  text: string;
  calls: Call[];
  fields: Record<string, unknown>;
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
}

/** Stands in for a reply that could not be used, and tells the model why. */
export interface CorrectionStep {
  kind: 'correction';
  text: string;
}

export type Step = (InputStep | ReplyStep | CardStep | ResultStep | CorrectionStep) & Cost;
