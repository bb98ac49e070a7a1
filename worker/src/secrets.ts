import { type Masking, maskText } from '@nythronix/kit/common/maskText';
import { type Settings, skillServerSchema } from './settings.ts';

const MASK = '[redacted]';
/** Anything shorter is a placeholder such as "ollama" or "none", and masking it would garble ordinary text. */
const MIN_SECRET_LENGTH = 7;
const SECRET_NAME = /key|token|secret|pass|credential|auth|cookie/i;
/** Such as "postgres" or "password", which ordinary text holds too. */
const WORD = /^([A-Z]?[a-z]{1,12}|[A-Z]{1,12})$/;

interface Secret {
  value: string;
  /** Its variable, header or option. A URL's password has none. */
  name?: string;
}

/** The credentials that this process holds, and keeps out of all that it says, stores or logs. */
export class Secrets {
  private readonly values: string[];
  /** The longest first, since one secret can hold another. */
  private readonly maskings: Masking[];

  constructor(given: Secret[]) {
    const secrets = given.filter(({ value }) => value.length >= MIN_SECRET_LENGTH);
    this.values = secrets.map(({ value }) => value);
    this.maskings = secrets.flatMap(maskingsOf).sort((first, second) => second.text.length - first.text.length);
  }

  static of(settings: Settings): Secrets {
    return new Secrets([
      { name: 'NYX_WORKER_TOKEN', value: settings.NYX_WORKER_TOKEN },
      { name: 'LITELLM_API_KEY', value: settings.LITELLM_API_KEY ?? '' },
      ...secretsInside(settings.LITELLM_BASE_URL ?? ''),
      ...Object.values(settings.NYX_MCP_SERVERS).flatMap(secretsOfServer),
    ]);
  }

  scrub<Value>(value: Value): Value {
    return this.maskings.reduce((scrubbed, masking) => maskText(scrubbed, masking), value);
  }

  /** A server that refuses a credential may quote it in any way, so here even a word is masked wherever it stands. */
  scrubFailure(text: string): string {
    return this.values.reduce((scrubbed, value) => scrubbed.replaceAll(value, MASK), this.scrub(text));
  }

  /** For text that is still being written: also holds back an end that may yet become a secret. */
  scrubUnfinished(text: string): string {
    const scrubbed = this.scrub(text);
    const longest = this.maskings[0]?.text.length ?? 0;
    for (let start = Math.max(0, scrubbed.length - longest); start < scrubbed.length; start++) {
      const end = scrubbed.slice(start);
      if (this.maskings.some((masking) => masking.text.startsWith(end))) return scrubbed.slice(0, start);
    }
    return scrubbed;
  }
}

/** A word is masked only where it stands as the credential. */
function maskingsOf({ name, value }: Secret): Masking[] {
  if (!WORD.test(value)) return [{ text: value, mask: MASK }];
  const joints = ['=', '="', "='", ' ', ': ', '":"', '": "'];
  const leads = name ? ['Bearer ', ...joints.map((joint) => name + joint)] : [];
  return [
    { text: `:${value}@`, mask: `:${MASK}@` },
    ...leads.map((lead) => ({ text: lead + value, mask: lead + MASK })),
  ];
}

function secretsOfServer(entry: unknown): Secret[] {
  const server = skillServerSchema.safeParse(entry).data;
  if (!server) return [];
  const named = Object.entries('url' in server ? server.headers : server.env);
  const others = 'url' in server ? [server.url] : [server.args.join(' '), ...Object.values(server.env)];
  return [
    ...named
      .filter(([name]) => SECRET_NAME.test(name))
      .map(([name, value]) => ({ name, value: value.replace(/^(Bearer|Basic) /i, '') })),
    ...others.flatMap(secretsInside),
  ];
}

/** A URL's password, and the values of options such as `--token x` and `?api_key=x`. */
function secretsInside(text: string): Secret[] {
  const pattern = new RegExp(String.raw`://[^/:@\s]*:([^@\s]+)@|(-*(?:${SECRET_NAME.source})\w*)[= ]([^&\s]+)`, 'gi');
  return [...text.matchAll(pattern)].map(([, password, name, value]) => ({ name, value: password ?? value ?? '' }));
}
