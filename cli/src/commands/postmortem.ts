import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { GetPostmortemResponse, PostmortemServiceDefinition } from '@nythronix/proto/chat';
import { hasCode } from '@nythronix/kit/common/errors';
import type { Command } from 'commander';
import type { Cli } from '../cli.ts';
import { indented } from '../display/text.ts';

const POLL_MS = 500;
const MAX_WAIT_MS = 300_000;

export function addPostmortemCommand(program: Command, cli: Cli): void {
  const service = cli.lazyClient(PostmortemServiceDefinition);

  program
    .command('postmortem <thread>')
    .description("Print a thread's postmortem as Markdown, with its worker's draft of the cause")
    .option('--no-draft', 'neither ask for a draft nor wait for one')
    .option('--redraft', 'ask for a new draft, although there is one')
    .action(async (threadId: string, { draft, redraft }: { draft: boolean; redraft?: boolean }) => {
      let answer = await service().getPostmortem({ threadId });
      if (draft && (redraft || !answer.postmortem?.draft)) {
        await service()
          .draftPostmortem({ requestId: randomUUID(), threadId })
          .catch((error: unknown) => {
            // A viewer, or an archived channel, still gets the records.
            if (redraft || !hasCode(error, 'auth.forbidden', 'channel.archived')) throw error;
          });
        for (let waitedMs = 0; waitedMs < MAX_WAIT_MS; waitedMs += POLL_MS) {
          answer = await service().getPostmortem({ threadId });
          if (answer.postmortem?.draftState !== 'DRAFT_STATE_WRITING') break;
          if (waitedMs === 0) cli.note('The worker is writing its draft.');
          await setTimeout(POLL_MS);
        }
      }
      cli.print(GetPostmortemResponse, answer, () => indented(answer.markdown, ''));
    });
}
