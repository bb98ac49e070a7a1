import { readFile } from 'node:fs/promises';
import { hostname, machine, release, type } from 'node:os';
import type { MachineFacts } from '@nythronix/proto/exec';
import manifest from '../../package.json' with { type: 'json' };
import type { Account } from './account.ts';
import { ask } from './ask.ts';

export async function gatherFacts(
  account: Account,
  known: Pick<
    MachineFacts,
    'readsOnly' | 'confinement' | 'confinementProblem' | 'confinementProblemPhrase' | 'inspects'
  >,
): Promise<MachineFacts> {
  const osRelease = await readFile('/etc/os-release', 'utf8').catch(() => '');
  const sudoListing = await ask(['sudo', '-n', '-l', ...(account.switchTo ? ['-U', account.name] : [])]);
  return {
    // The server fills this in from the Hello.
    capabilities: [],
    hostname: hostname(),
    os: /^PRETTY_NAME=["']?([^"'\n]+)/m.exec(osRelease)?.[1] ?? `${type()} ${release()}`,
    architecture: machine(),
    agentVersion: manifest.version,
    runAs: account.name,
    groups: account.groups,
    sudo: passwordlessRules(sudoListing),
    ...known,
  };
}

/** The rules in the output of `sudo -l` that need no password. No command can type one. */
export function passwordlessRules(listing: string): string {
  const rules = listing.split(/\n\s+(?=\()/).filter((rule) => rule.startsWith('(') && rule.includes('NOPASSWD:'));
  return rules.map((rule) => rule.replace(/\s+/g, ' ').trim()).join('; ');
}
