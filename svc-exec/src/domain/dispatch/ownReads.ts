import type { ExecRequest, Execution } from '@nythronix/proto/exec';
import type { Progress } from '../executions/progress.ts';
import type { RequestContext } from '../requests/requestContext.ts';
import type { Commands } from './commands.ts';

/** Reads that the server makes for a requester. They pass the gate and are audited, but no channel shows them. */
export class OwnReads {
  private readonly commands: Commands;
  private readonly progress: Progress;

  constructor(commands: Commands, progress: Progress) {
    this.commands = commands;
    this.progress = progress;
  }

  /** The execution as it ended. It throws the gate's refusal. */
  async run(context: RequestContext, request: ExecRequest): Promise<Execution> {
    const { organizationId, requester } = context;
    const unseen = { ...context, channelId: '', threadId: '' };
    const origin = { caller: { organizationId, id: requester.id }, context: unseen, audience: 'call' } as const;
    const { execution, isNew } = await this.commands.submit(origin, request);
    let end = execution.record;
    for await (const update of this.progress.follow(execution, isNew, new AbortController().signal)) {
      end = update.execution ?? end;
    }
    return end;
  }
}
