import { UpgradeServiceDefinition } from '@nythronix/proto/identity';
import type { Command } from 'commander';
import { count, requestIdOption, seconds } from '../arguments.ts';
import type { Cli } from '../cli.ts';
import { channelIdOf } from '../lookUp.ts';
import { printCard } from './approval.ts';

interface UpgradeOptions {
  channel: string;
  reason: string;
  batchSize?: number;
  soak?: number;
  deadline?: number;
  requestId: string;
}

export function addUpgradeCommand(group: Command, cli: Cli): void {
  group
    .command('upgrade <selector>')
    .description("Post one card that rolls the gateway's version of the agent out to role=web,env=prod, or '*'")
    .requiredOption('-c, --channel <channel>', 'where the card appears')
    .option('-r, --reason <text>', 'why it is needed', 'Upgrade the agents')
    .option('--batch-size <count>', 'machines at a time (default: a tenth)', count)
    .option('--soak <time>', 'how long to wait between batches', seconds)
    .option('--deadline <time>', 'no machine starts later than this after approval (default: 1h)', seconds)
    .addOption(requestIdOption())
    .action(async (selector: string, { channel, reason, requestId, batchSize, soak, deadline }: UpgradeOptions) => {
      const answer = await cli.client(UpgradeServiceDefinition).requestUpgrade({
        requestId,
        selector,
        reason,
        channelId: await channelIdOf(cli, channel),
        rollout: { batchSize, soakSecs: soak, deadlineSecs: deadline },
      });
      await printCard(cli, answer);
    });
}
