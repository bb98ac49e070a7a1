import { notFound } from '@nythronix/kit/common/errors';
import type { Role } from '@nythronix/proto/common';
import {
  type GroupMapping,
  type IdentityProvider,
  SingleSignOn,
  SingleSignOnServiceDefinition,
} from '@nythronix/proto/identity';
import type { Command } from 'commander';
import { editOf } from '@nythronix/kit/common/edits';
import { commaList, enumValue, readSecret } from '../arguments.ts';
import type { Cli } from '../cli.ts';
import { fields, wordFor } from '../display/text.ts';
import { categoriesText } from './operator.ts';

function othersText({ mappings, admitUnmapped }: IdentityProvider): string {
  if (mappings.length === 0) return 'have the roles that admins give them';
  return admitUnmapped ? 'are viewers if they have no mapped group' : 'need a mapped group or one of the domains';
}

function details({ provider, redirectUrl, signInUrl }: SingleSignOn): string {
  if (!provider) return `Single sign-on is off. The redirect URI to register is ${redirectUrl}`;
  return fields({
    Issuer: provider.issuer,
    'Client id': provider.clientId,
    'Redirect URI': redirectUrl,
    'Sign-in link': signInUrl,
    Groups: provider.mappings.map((one) => `${one.group}: ${wordFor(one.role)}, ${categoriesText(one)}`).join('\n'),
    Domains: provider.allowedDomains.join(', '),
    'Operators and invited people': othersText(provider),
    'Anyone else': provider.allowedDomains.length > 0 ? 'joins as a viewer if in one of the domains' : 'is refused',
    Passwords: provider.required ? 'for owners only' : 'work too',
  });
}

export function addSingleSignOnCommands(program: Command, cli: Cli): void {
  const service = cli.lazyClient(SingleSignOnServiceDefinition);
  const show = ({ singleSignOn }: { singleSignOn?: SingleSignOn }): void =>
    cli.print(SingleSignOn, singleSignOn, details);
  const stored = async (): Promise<IdentityProvider | undefined> =>
    (await service().getSingleSignOn({})).singleSignOn?.provider;
  const remap = async (group: string, replacements: Partial<GroupMapping>[]): Promise<void> => {
    const provider = await stored();
    if (!provider) throw notFound('sso.not_set_up', 'Single sign-on is off. Run nyx sso set first.');
    const others = provider.mappings.filter((one) => one.group.toLowerCase() !== group.trim().toLowerCase());
    if (others.length === provider.mappings.length && replacements.length === 0) {
      throw notFound('sso.no_group', `The group "${group}" is not mapped. See nyx sso show.`);
    }
    const changes = { mappings: [...others, ...replacements] };
    show(await service().setSingleSignOn({ provider: changes, edit: editOf(changes, provider) }));
  };
  const sso = program.command('sso').description('Single sign-on by OpenID Connect');

  sso
    .command('show')
    .description('Show the settings, and the redirect URI')
    .action(async () => show(await service().getSingleSignOn({})));

  sso
    .command('set')
    .description('Set the provider; what you leave out stays as it is')
    .option('--issuer <url>', "the provider's issuer")
    .option('--client-id <id>', 'also asks for the client secret, or reads it from standard input')
    .option('--scopes <a,b>', 'beside openid, email and profile', commaList)
    .option('--groups-claim <claim>', 'the claim that lists groups (default: groups)')
    .option('--allowed-domains <a,b>', 'anyone with an email there may join as a viewer; "" for none', commaList)
    .option('--admit-unmapped', 'let in an operator or invited person with no mapped group, as a viewer')
    .option('--no-admit-unmapped', 'refuse them')
    .option('--required', 'let only owners sign in with a password')
    .option('--no-required', 'let everyone')
    .option('--trust-email', 'believe an email that comes without email_verified')
    .option('--no-trust-email', 'do not')
    .action(async (changes: Partial<IdentityProvider>) => {
      const clientSecret = changes.clientId && (await readSecret('Client secret'));
      // The first time, the server must be given all that it requires.
      const edit = (await stored()) && editOf({ ...changes, clientSecret: clientSecret ?? '' });
      show(await service().setSingleSignOn({ provider: changes, clientSecret, edit }));
    });

  sso
    .command('map <group>')
    .description("Give a group's members a role and approval categories")
    .requiredOption('--role <role>', 'viewer, operator or admin', enumValue('ROLE', ['viewer', 'operator', 'admin']))
    .option('--categories <a,b>', 'what they may approve; empty means anything', commaList)
    .action((group: string, rights: { role: Role; categories?: string[] }) => remap(group, [{ group, ...rights }]));

  sso
    .command('unmap <group>')
    .description("Take a group's rights away")
    .action((group: string) => remap(group, []));

  sso
    .command('remove')
    .description('Turn it off, and end its sessions')
    .action(async () => {
      await service().removeSingleSignOn({});
      cli.done('Single sign-on is off.');
    });
}
