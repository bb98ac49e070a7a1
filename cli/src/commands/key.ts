import { ApiKeyServiceDefinition, CreateApiKeyResponse, ListApiKeysResponse } from '@nythronix/proto/identity';
import type { Command } from 'commander';
import { commaList, count, requestIdOption } from '../arguments.ts';
import type { Cli } from '../cli.ts';
import { table, timeText } from '../display/text.ts';
import { allKeys, pickNamed } from '../lookUp.ts';

export function addKeyCommands(program: Command, cli: Cli): void {
  const service = cli.lazyClient(ApiKeyServiceDefinition);
  const group = program.command('key').description('API keys, which can ask for approval and never give it');

  group
    .command('create <name>')
    .description('Make a key, shown this once')
    .requiredOption('--scopes <a,b>', 'any of read, chat, exec, audit and manage', commaList)
    .option('--ttl-days <days>', 'how long it lasts (default: 90)', count)
    .addOption(requestIdOption())
    .action(async (name: string, options: { scopes: string[]; ttlDays?: number; requestId: string }) => {
      cli.print(CreateApiKeyResponse, await service().createApiKey({ name, ...options }), ({ token }) => token);
    });

  group
    .command('list')
    .description('List keys')
    .action(async () => {
      const apiKeys = await allKeys(cli);
      cli.print(ListApiKeysResponse, { apiKeys, nextPageToken: '' }, () =>
        table(apiKeys, {
          name: (row) => row.name,
          scopes: (row) => row.scopes.join(', '),
          expires: (row) => timeText(row.expireTime),
          id: (row) => row.id,
        }),
      );
    });

  group
    .command('revoke <key>')
    .description('Void a key, and end its open streams')
    .action(async (name: string) => {
      await service().revokeApiKey({ apiKeyId: pickNamed('key', await allKeys(cli), name).id });
      cli.done('Revoked.');
    });
}
