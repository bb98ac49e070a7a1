import { allPages } from '@nythronix/kit/common/allPages';
import type { Role } from '@nythronix/proto/common';
import {
  InviteOperatorResponse,
  ListInvitationsResponse,
  ListOperatorsResponse,
  Operator,
  OperatorServiceDefinition,
  ResetPasswordResponse,
  type UpdateOperatorRequest,
} from '@nythronix/proto/identity';
import type { Command } from 'commander';
import { commaList, enumValue, requestIdOption } from '../arguments.ts';
import type { Cli } from '../cli.ts';
import { fields, table, timeText, wordFor } from '../display/text.ts';
import { allOperators } from '../lookUp.ts';

interface Rights {
  role?: Role;
  categories?: string[];
}

export function categoriesText({ role, categories }: Required<Rights>): string {
  if (role === 'ROLE_VIEWER') return 'cannot approve';
  return role === 'ROLE_OWNER' || categories.length === 0 ? 'can approve anything' : categories.join(', ');
}

function listing(operators: Operator[]): string {
  return table(operators, {
    email: (row) => row.email,
    name: (row) => row.name,
    role: (row) => (row.active ? wordFor(row.role) : 'deactivated'),
    'approval categories': categoriesText,
  });
}

function withRights(command: Command): Command {
  return command
    .option(
      '--role <role>',
      'viewer, operator, admin or owner',
      enumValue('ROLE', ['viewer', 'operator', 'admin', 'owner']),
    )
    .option('--categories <a,b>', 'what they may approve; empty means anything', commaList);
}

export function addOperatorCommands(program: Command, cli: Cli): void {
  const service = cli.lazyClient(OperatorServiceDefinition);
  const update = async (request: Partial<UpdateOperatorRequest>): Promise<void> =>
    cli.print(Operator, (await service().updateOperator(request)).operator, (one) => listing([one]));
  const group = program.command('operator').description('People, their roles and their approval categories');

  group
    .command('list')
    .description('List operators')
    .action(async () => {
      const operators = await allOperators(cli);
      cli.print(ListOperatorsResponse, { operators, nextPageToken: '' }, () => listing(operators));
    });

  withRights(group.command('invite <email>').description('Make a one-time invitation'))
    .addOption(requestIdOption())
    .action(async (email: string, options: Rights & { requestId: string }) => {
      cli.print(InviteOperatorResponse, await service().inviteOperator({ email, ...options }), ({ code, url }) =>
        fields({ Link: url, Code: code }),
      );
    });

  group
    .command('invitations')
    .description('List open invitations')
    .action(async () => {
      const invitations = (await allPages(service().listInvitations)).flatMap((page) => page.invitations);
      cli.print(ListInvitationsResponse, { invitations, nextPageToken: '' }, () =>
        table(invitations, {
          id: (row) => row.id,
          email: (row) => row.email,
          role: (row) => wordFor(row.role),
          expires: (row) => timeText(row.expireTime),
        }),
      );
    });

  group
    .command('uninvite <invitation-id>')
    .description('Void an invitation')
    .action(async (invitationId: string) => {
      await service().revokeInvitation({ invitationId });
      cli.done('Voided.');
    });

  withRights(group.command('edit <email>').description("Change an operator's role or categories")).action(
    (operator: string, { role, categories }: Rights) =>
      update({ operator, role, categories: categories && { categories } }),
  );
  group
    .command('deactivate <email>')
    .description('Revoke their sessions, keys, invitations and unspent approvals; their schedules keep running')
    .action((operator: string) => update({ operator, active: false }));
  group
    .command('activate <email>')
    .description('Let them sign in again')
    .action((operator: string) => update({ operator, active: true }));

  group
    .command('reset-password <email>')
    .description('Make a link that sets a new password')
    .action(async (operator: string) => {
      cli.print(ResetPasswordResponse, await service().resetPassword({ operator }), ({ url }) => url);
    });
}
