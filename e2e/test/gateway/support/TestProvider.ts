import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { freePort } from '@nythronix/e2e/freePort';
import Provider from 'oidc-provider';

const LOGIN_PAGE = `<!doctype html><title>Provider</title>
<form method="post"><label>Login <input name="login"></label><button>Continue</button></form>`;

/** A real OpenID Connect provider. It is on `localhost` and the mesh on 127.0.0.1, so a browser sees two sites. */
export class TestProvider {
  readonly issuer: string;
  readonly clientId = 'nythronix';
  readonly clientSecret = 'a-client_secret.with+odd/characters=';
  /** Claims by subject. Anyone else is denied. */
  readonly people = new Map<string, Record<string, unknown>>();
  requestCount = 0;
  /** It offers both ways to send the secret. With this it holds the client to its registered one, as Authelia does. */
  takesBasicOnly = false;
  readonly #provider: Provider;

  static async start(redirectUrl: string): Promise<TestProvider> {
    const port = await freePort();
    const started = new TestProvider(`http://localhost:${port}`, redirectUrl);
    const serve = started.#provider.callback();
    const server = createServer((request, response) => {
      started.requestCount++;
      if (started.takesBasicOnly && request.url === '/token' && !request.headers.authorization) {
        return void response.writeHead(401, { 'content-type': 'application/json' }).end('{"error":"invalid_client"}');
      }
      void (request.url?.startsWith('/interaction/') ? started.#interact(request, response) : serve(request, response));
    });
    await once(server.listen(port, '127.0.0.1'), 'listening');
    atEndOfFile(() => server.close().closeAllConnections());
    return started;
  }

  private constructor(issuer: string, redirectUrl: string) {
    this.issuer = issuer;
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    this.#provider = new Provider(issuer, {
      clients: [{ client_id: this.clientId, client_secret: this.clientSecret, redirect_uris: [redirectUrl] }],
      claims: { email: ['email', 'email_verified'], profile: ['name'], groups: ['groups', 'realm', 'hasgroups'] },
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...this.people.get(sub) }) }),
      pkce: { required: () => true },
      jwks: { keys: [privateKey.export({ format: 'jwk' })] },
      cookies: { keys: ['a key for tests'] },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      // Its own pages load a font from the internet.
      features: { devInteractions: { enabled: false } },
      renderError: (context, problem) => void (context.body = problem),
    });
  }

  async #interact(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method === 'GET') return void response.setHeader('content-type', 'text/html').end(LOGIN_PAGE);
    const { params } = await this.#provider.interactionDetails(request, response);
    const accountId = new URLSearchParams(await text(request)).get('login') ?? '';
    if (!this.people.has(accountId)) {
      return this.#provider.interactionFinished(request, response, { error: 'access_denied' });
    }
    const grant = new this.#provider.Grant({ accountId, clientId: this.clientId });
    grant.addOIDCScope(String(params.scope));
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await this.#provider.interactionFinished(request, response, result);
  }
}
