import type { IncomingHttpHeaders } from 'node:http';
import { parse, serialize } from 'cookie';

/** A cookie that scripts cannot read. */
export class BrowserCookie {
  private readonly name: string;
  private readonly secure: boolean;
  private readonly sameSite: 'strict' | 'lax';

  constructor(publicUrl: string, name: string, sameSite: 'strict' | 'lax') {
    const { protocol, port } = new URL(publicUrl);
    this.secure = protocol === 'https:';
    // Browsers share cookies between ports, and two installations may run on one host.
    this.name = `${this.secure ? '__Host-' : ''}${name}${port && `_${port}`}`;
    this.sameSite = sameSite;
  }

  read(headers: IncomingHttpHeaders): string | undefined {
    return parse(headers.cookie ?? '')[this.name];
  }

  /** The value of a Set-Cookie header. */
  holding(value: string, expires: Date): string {
    const { name, secure, sameSite } = this;
    return serialize(name, value, { httpOnly: true, path: '/', secure, sameSite, expires });
  }

  cleared(): string {
    return this.holding('', new Date(0));
  }
}
