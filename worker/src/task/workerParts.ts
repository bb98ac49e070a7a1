import type { Logger } from '@nythronix/kit/client/log';
import type { ControlPlane } from '../controlPlane.ts';
import type { Model } from '../model/model.ts';
import type { Secrets } from '../secrets.ts';
import type { Skills } from '../skills/skills.ts';

/** What all of a worker's tasks share. */
export interface WorkerParts {
  plane: ControlPlane;
  model?: Model;
  /** Why there is no model, though a profile was given. */
  profileProblem?: string;
  skills: Skills;
  secrets: Secrets;
  log: Logger;
}
