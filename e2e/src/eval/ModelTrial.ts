import { setTimeout as delay } from 'node:timers/promises';
import type { Approval } from '@nythronix/proto/approval';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { sharedMesh } from '../mesh.ts';
import { type Ending, TestChannel } from '../TestChannel.ts';
import type { TestOrganization } from '../TestOrganization.ts';

export const MACHINE = 'local';
const LOOK_INTERVAL_MS = 100;
/** Below a worker's own defaults, so that a model that has lost its way costs little. */
const TRIAL_LIMITS = { task_max_steps: 12, task_max_secs: 600, task_max_tokens: 200_000 };
/** On top of the task's own limit, which is checked only between steps. */
const GRACE_MS = 300_000;
const REJECTION = 'Change nothing. Tell me what you have found.';

export interface TrialResult extends Ending {
  cards: Approval[];
  approved: Approval[];
}

/** The keys of an LLM profile, from the same settings that a supervisor reads. */
export function profileFromEnvironment(): Record<string, unknown> {
  const { LITELLM_BASE_URL, LITELLM_API_KEY, LITELLM_MODEL, NYX_LLM_API, NYX_LLM_OPTIONS } = process.env;
  if (!LITELLM_BASE_URL || !LITELLM_MODEL) {
    throw new Error('Name a model in LITELLM_BASE_URL and LITELLM_MODEL, with LITELLM_API_KEY if it needs one.');
  }
  const options = JSON.parse(NYX_LLM_OPTIONS || '{}') as object;
  return {
    ...options,
    ...(NYX_LLM_API && { api: NYX_LLM_API }),
    base_url: LITELLM_BASE_URL,
    api_key: LITELLM_API_KEY,
    model: LITELLM_MODEL,
  };
}

/** Only the plain removal or emptying of one file in the folder. Nothing else can be shown to stay inside it. */
export function staysInside({ command, guard }: Approval, folder: string): boolean {
  const [, , path = ''] = /^(?:rm(?: -[fv]+)?|truncate -s 0) (['"]?)([\w./-]+)\1$/.exec(command) ?? [];
  return !guard && path.startsWith(`${folder}/`) && !path.includes('..');
}

/** The whole product with one worker and this machine, for trying a model that nobody vouches for. */
export class ModelTrial {
  readonly organization: TestOrganization;
  readonly #limitMs: number;

  /** With no profile, the worker has the organization's scripted model. */
  static async start(profile: Record<string, unknown> = {}): Promise<ModelTrial> {
    const organization = await (await sharedMesh()).newOrganization();
    const keys = { ...TRIAL_LIMITS, ...profile };
    organization.setProfile(keys);
    await organization.addMachine({ name: MACHINE });
    await organization.addWorker({ memoryScope: 'channel' });
    return new ModelTrial(organization, keys.task_max_secs * 1000 + GRACE_MS);
  }

  private constructor(organization: TestOrganization, limitMs: number) {
    this.organization = organization;
    this.#limitMs = limitMs;
  }

  /** Asks in a new channel, so that nothing is remembered. Every card is rejected, unless it stays inside `approveIn`. */
  async ask(question: string, approveIn?: string): Promise<TrialResult> {
    const { owner } = this.organization;
    const channel = new TestChannel(owner, await this.organization.addChannel());
    await owner.client(ChannelServiceDefinition).addWorker({ channel: channel.id, worker: 'ops' });
    const taskId = await channel.send(question);
    const deadline = Date.now() + this.#limitMs;
    const [cards, approved]: [Approval[], Approval[]] = [[], []];
    for (;;) {
      const ending = await channel.findEnding(taskId);
      if (ending) return { ...ending, cards, approved };
      const card = await channel.findNewCard();
      if (card) cards.push(card);
      if (Date.now() > deadline) {
        await channel.control('CONTROL_STOP');
      } else if (card && approveIn && staysInside(card, approveIn)) {
        approved.push(card);
        await channel.approve(card);
      } else if (card) {
        await channel.reject(card, REJECTION);
      }
      await delay(LOOK_INTERVAL_MS);
    }
  }
}
