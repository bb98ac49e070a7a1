import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { SettingsError } from '../client/settings.ts';
import { messageOf } from '../common/errors.ts';

/** The URL of MySQL or Redis. Its errors name the setting, and never quote the password. */
export class StoreUrl {
  readonly url: URL;
  private readonly setting: string;

  /** A parameter that was ignored might be the one that asks for TLS, so any but the known ones is refused. */
  constructor(setting: string, text: string, knownParameters: string[]) {
    this.setting = setting;
    const url = URL.parse(text);
    const names = [...(url?.searchParams.keys() ?? [])];
    // An unescaped password ends the host early, and its rest lands in these.
    if (!url || url.hash || names.some((name) => name.includes('@'))) {
      throw this.error('it is not a URL. In a password, write # as %23, / as %2F and ? as %3F');
    }
    this.url = url;
    const unknown = names.find((name) => !knownParameters.includes(name));
    if (unknown !== undefined) {
      throw this.error(`the parameter "${unknown}" is unknown. The known ones are ${knownParameters.join(', ')}`);
    }
    const repeated = names.find((name, index) => names.indexOf(name) !== index);
    if (repeated) throw this.error(`the parameter "${repeated}" is given twice`);
  }

  get host(): string {
    return this.url.hostname.replace(/^\[|\]$/g, '');
  }

  decoded(part: 'username' | 'password' | 'pathname'): string {
    try {
      return decodeURIComponent(this.url[part]);
    } catch {
      throw this.error(`its ${part} holds a bare %. Write it as %25`);
    }
  }

  parameter(name: string): string | undefined {
    return this.url.searchParams.get(name) ?? undefined;
  }

  /** Letter case does not matter. */
  choice<Value extends string>(name: string, values: readonly Value[]): Value | undefined {
    const given = this.parameter(name)?.toLowerCase();
    if (given === undefined) return undefined;
    const value = values.find((each) => each.toLowerCase() === given);
    if (!value) throw this.error(`${name} must be one of ${values.join(', ')}`);
    return value;
  }

  /** The PEM text of the file that `ssl-ca` names. */
  authority(): string | undefined {
    const path = this.parameter('ssl-ca');
    if (path === undefined) return undefined;
    try {
      const pem = readFileSync(path, 'utf8');
      // TLS would take any other file in silence, and then trust nobody.
      new X509Certificate(pem);
      return pem;
    } catch (error) {
      throw this.error(`ssl-ca must name a file of PEM certificates, and ${path} is not one (${messageOf(error)})`);
    }
  }

  error(problem: string): SettingsError {
    return new SettingsError(`${this.setting}: ${problem}.`);
  }
}
