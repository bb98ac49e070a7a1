import { forbidden } from '@nythronix/kit/common/errors';
import type { Command } from 'commander';
import { seconds } from '../arguments.ts';
import type { Cli } from '../cli.ts';
import { channelNamed } from '../lookUp.ts';

const API_KEY_PREFIX = 'nyxkey_';
/** MCP clients commonly give up on a call after 60 s. */
const DEFAULT_WAIT_SECS = 45;

export function addMcpCommand(program: Command, cli: Cli): void {
  program
    .command('mcp')
    .description('Serve list_machines and run_command to a coding assistant, over MCP on stdio')
    .option('-c, --channel <channel>', 'where its cards appear', 'general')
    .option('--wait <secs>', 'how long one call waits for a decision', seconds, DEFAULT_WAIT_SECS)
    .action(async ({ channel, wait }: { channel: string; wait: number }) => {
      if (!cli.profile().token.startsWith(API_KEY_PREFIX)) {
        throw forbidden(
          'cli.needs_api_key',
          "An assistant with a person's credential could approve its own cards. " +
            'Make a key with nyx key create assistant --scopes read,exec, and give it as NYX_TOKEN.',
        );
      }
      const channelId = (await channelNamed(cli, channel)).id;
      const { serveTools } = await import('../mcp/serveTools.ts');
      await serveTools(cli, { channelId, waitMs: wait * 1000 });
    });
}
