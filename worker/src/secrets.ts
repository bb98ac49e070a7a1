import { maskText } from '@nythronix/kit/maskText';
import { type Settings, skillServerSchema } from './settings.ts';

const MASK = '[redacted]';
/** Anything shorter is a placeholder such as "ollama" or "none", and masking it would garble ordinary text. */
const MIN_SECRET_LENGTH = 7;
const SECRET_NAME = /key|token|secret|pass|credential|auth|cookie/i;

/** Whether text holds a mask put there by this process, by output redaction or by an owner. */
export function holdsMask(text: string): boolean {
  return /\[(redacted|masked)[^\]]*\]/i.test(text);
}

/** The credentials that this process holds, and keeps out of all that it says, stores or logs. */
export class Secrets {
  private readonly values: string[];

  constructor(values: (string | undefined)[]) {
    this.values = values
      .filter((value): value is string => value !== undefined && value.length >= MIN_SECRET_LENGTH)
      .sort((first, second) => second.length - first.length);
  }

  static of(settings: Settings): Secrets {
    return new Secrets([
      settings.NYX_WORKER_TOKEN,
      settings.LITELLM_API_KEY,
      ...secretsInside(settings.LITELLM_BASE_URL ?? ''),
      ...Object.values(settings.NYX_MCP_SERVERS).flatMap(secretsOfServer),
    ]);
  }

  scrub<Value>(value: Value): Value {
    return this.values.reduce((scrubbed, text) => maskText(scrubbed, { text, mask: MASK }), value);
  }

  /** For text that is still being written: also holds back an end that may yet become a secret. */
  scrubUnfinished(text: string): string {
    const scrubbed = this.scrub(text);
    for (let start = Math.max(0, scrubbed.length - (this.values[0]?.length ?? 0)); start < scrubbed.length; start++) {
      const end = scrubbed.slice(start);
      if (this.values.some((secret) => secret.startsWith(end))) return scrubbed.slice(0, start);
    }
    return scrubbed;
  }
}

function secretsOfServer(entry: unknown): string[] {
  const server = skillServerSchema.safeParse(entry).data;
  if (!server) return [];
  const named = Object.entries('url' in server ? server.headers : server.env);
  const others = 'url' in server ? [server.url] : [server.args.join(' '), ...Object.values(server.env)];
  return [
    ...named.filter(([name]) => SECRET_NAME.test(name)).map(([, value]) => value.replace(/^(Bearer|Basic) /i, '')),
    ...others.flatMap(secretsInside),
  ];
}

/** A URL's password, and the values of options such as `--token x` and `?api_key=x`. */
function secretsInside(text: string): string[] {
  const pattern = new RegExp(String.raw`://[^/:@\s]*:([^@\s]+)@|(?:${SECRET_NAME.source})\w*[= ]([^&\s]+)`, 'gi');
  return [...text.matchAll(pattern)].map(([, password, value]) => password ?? value ?? '');
}
