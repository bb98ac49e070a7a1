import { randomUUID } from 'node:crypto';
import { hasCode, isTransient } from '@nythronix/kit/common/errors';
import { headAndTail } from '@nythronix/kit/common/headAndTail';
import { ApprovalServiceDefinition } from '@nythronix/proto/approval';
import { type ExecRequest, ExecServiceDefinition } from '@nythronix/proto/exec';
import { awaitApproval } from '../awaitApproval.ts';
import type { Cli } from '../cli.ts';
import { outputText, resultText } from '../display/execution.ts';
import { present } from '../lookUp.ts';

const MAX_OUTPUT_BYTES = 32_768;

export interface RunnerOptions {
  channelId: string;
  waitMs: number;
}
export type Wish = Pick<ExecRequest, 'machine' | 'command' | 'reason'> & { timeoutSecs?: number };

/** Runs an assistant's commands. A card can outlast a call, so asking again takes up the same card. */
export class GatedRunner {
  private readonly cli: Cli;
  private readonly options: RunnerOptions;
  private readonly openCards = new Map<string, Promise<string>>();

  constructor(cli: Cli, options: RunnerOptions) {
    this.cli = cli;
    this.options = options;
  }

  async run(wish: Wish, signal: AbortSignal): Promise<string> {
    const key = JSON.stringify([wish.machine.toLowerCase(), wish.command]);
    if (!this.openCards.has(key)) {
      try {
        return await this.execute({ ...wish, requestId: randomUUID() }, signal);
      } catch (error) {
        if (!hasCode(error, 'approval.required')) throw error;
      }
    }
    const card = this.openCards.get(key) ?? this.postCard(wish);
    this.openCards.set(key, card);
    const cardId = await card.catch((error: unknown) => {
      this.openCards.delete(key);
      throw error;
    });
    try {
      const result = await this.runIfApproved(cardId, wish, signal);
      if (result === undefined) {
        return `Nothing has run: card ${cardId} waits for a person. To keep waiting, make the same call again.`;
      }
      signal.throwIfAborted();
      this.openCards.delete(key);
      return result;
    } catch (error) {
      // After a call that was given up, the next one must find the same card and its one execution.
      if (!signal.aborted && !isTransient(error)) this.openCards.delete(key);
      throw error;
    }
  }

  private async postCard(wish: Wish): Promise<string> {
    const request = { ...wish, requestId: randomUUID(), channelId: this.options.channelId };
    return present((await this.cli.client(ExecServiceDefinition).requestApproval(request)).approval).id;
  }

  private async runIfApproved(cardId: string, wish: Wish, signal: AbortSignal): Promise<string | undefined> {
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), this.options.waitMs);
    const approval = await awaitApproval(this.cli, cardId, AbortSignal.any([signal, patience.signal]))
      .catch((error: unknown) => {
        if (!patience.signal.aborted) throw error;
      })
      .finally(() => clearTimeout(timer));
    if (!approval) return undefined;

    const { id, command } = approval;
    const { token } = await this.cli.client(ApprovalServiceDefinition).getToken({ approvalId: id });
    const result = await this.execute({ machine: wish.machine, command, token, requestId: `approved/${id}` }, signal);
    return command === wish.command ? result : `The approver changed the command to: ${command}\n${result}`;
  }

  private async execute(request: Partial<ExecRequest>, signal: AbortSignal): Promise<string> {
    const { exec } = this.cli.client(ExecServiceDefinition);
    const execution = present((await exec(request, { signal, timeoutMs: Infinity })).execution);
    return `${resultText(execution)}\n${headAndTail(outputText(execution), MAX_OUTPUT_BYTES)}`;
  }
}
