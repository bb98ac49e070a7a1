import type { Environment } from '../mesh/processSpecs.ts';
import type { Settings } from '../settings.ts';
import type { OwnerSession } from './provision.ts';
import type { Clients } from './startClients.ts';

export function publicUrlOf({ NYX_PUBLIC_URL, NYX_PORT }: Settings): string {
  return NYX_PUBLIC_URL ?? `http://localhost:${NYX_PORT}`;
}

export function passwordLine(email: string, link: string): string {
  return `Set a password for ${email} with this one-time link: ${link}`;
}

export function signInLine(url: string, { email, passwordUrl }: OwnerSession): string {
  return passwordUrl ? passwordLine(email, passwordUrl) : `Sign in at ${url} as ${email}`;
}

export function readyMessage(
  url: string,
  profilePath: string,
  { session, machine }: Clients,
  env: Environment,
): string {
  const lines = [
    signInLine(url, session),
    `Use the CLI with: export NYX_CONFIG='${profilePath.replaceAll("'", "'\\''")}'`,
    machine && `This machine is the agent ${machine.name}. Its commands run as the user ${machine.facts?.runAs}.`,
    modelLine(env),
    'Press Ctrl-C to stop.',
  ];
  return ['', `Nythronix is ready at ${url}`, ...lines.filter(Boolean).map((line) => `  ${line}`)].join('\n');
}

function modelLine({ LITELLM_BASE_URL = '', LITELLM_MODEL, NYX_LLM_PROFILES_FILE }: Environment): string {
  const lead = 'The output of commands that workers run goes to the configured model';
  if (NYX_LLM_PROFILES_FILE) return `${lead}; see ${NYX_LLM_PROFILES_FILE}.`;
  // The host alone: the rest of a URL can hold a key.
  if (LITELLM_MODEL && URL.canParse(LITELLM_BASE_URL)) {
    return `${lead}: ${LITELLM_MODEL} at ${new URL(LITELLM_BASE_URL).host}.`;
  }
  return `${lead}. None is set, so only /run works: set LITELLM_BASE_URL, LITELLM_API_KEY and LITELLM_MODEL.`;
}
