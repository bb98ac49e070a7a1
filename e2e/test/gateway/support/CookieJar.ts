/** Follows links as a browser does, for the cases that need no page to be drawn. */
export class CookieJar {
  readonly cookies = new Map<string, string>();

  /** Returns where the answer redirects to, or the same address if it does not. */
  async visit(url: string, init: RequestInit = {}): Promise<string> {
    const cookie = [...this.cookies].map(([name, value]) => `${name}=${value}`).join('; ');
    const response = await fetch(url, { ...init, headers: { cookie }, redirect: 'manual' });
    await response.arrayBuffer();
    for (const line of response.headers.getSetCookie()) {
      const [, name = '', value = ''] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    return new URL(response.headers.get('location') ?? url, url).href;
  }

  get sessionToken(): string | undefined {
    return [...this.cookies].find(([name]) => name.startsWith('nyx_session'))?.[1];
  }
}
