import type { Category } from './categories.ts';
import type { Explained } from './objection.ts';
import type { ShellWord } from './shell/shellWord.ts';

export interface Classification extends Explained {
  verdict: 'auto' | 'approval' | 'denied';
  /** What an approver must hold. Empty only for `auto`. */
  categories: Category[];
  /** The command runs code that the policy can't see, so it could do anything. */
  opaque: boolean;
  /** Only its form keeps it from being a read, as with `2>/dev/null` or `sudo`, and the reason says what to drop. */
  canStayRead: boolean;
  /** It is a read only on a machine that confines reads. */
  onlyConfined?: boolean;
  /** Hosts and URL prefixes, if the command would be a read once they were all known. */
  unknownTargets?: string[];
  stages: StageVerdict[];
  /** Present exactly when the verdict is `auto`. */
  plan?: ReadPlan;
}

export interface StageVerdict extends Explained {
  text: string;
  isRead: boolean;
  categories: Category[];
}

/** What the agent runs, with no shell. */
export interface ReadPlan {
  pipelines: PlannedPipeline[];
}

export interface PlannedPipeline {
  /** Judged by the exit code of the last pipeline that ran, as `;`, `&&` and `||` are. */
  runIf: 'always' | 'success' | 'failure';
  stages: PlannedStage[];
}

/** One program of a pipeline. Only `resolveStage` turns it into something to run. */
export interface PlannedStage {
  text: string;
  words: ShellWord[];
  mergeStderr: boolean;
  /** The operands of the `cd` commands before it, in order. */
  directories: string[];
}
