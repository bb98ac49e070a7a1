import { forbidden, invalid, messageOf, NyxError, refused } from '@nythronix/kit/common/errors';
import { digestOf } from '@nythronix/kit/client/ids';
import { type AllowedHosts, isAllowedHost, outsideFetch } from '@nythronix/kit/service/outsideFetch';
import type { IdentityProvider } from '@nythronix/proto/identity';
import * as openId from 'openid-client';
import { type Claims, type Person, personOf } from './claims.ts';

const TIMEOUT_SECS = 8;
const REMEMBERED_MS = 5 * 60_000;
const DISCOVERY_PATH = '/.well-known/openid-configuration';

export type Provider = IdentityProvider & { clientSecret: string };

/** What ties a provider's answer to the browser that asked for it. */
export interface Challenge {
  state: string;
  nonce: string;
  verifier: string;
}

/** One for each way to send the client secret that the provider offers. The one that last worked comes first. */
type Configurations = [openId.Configuration, ...openId.Configuration[]];

/** The authorization code flow with PKCE, against any organization's provider. */
export class OpenIdClient {
  private readonly redirectUrl: string;
  private readonly allowed: AllowedHosts;
  private readonly fetch: openId.CustomFetch;
  private readonly remembered = new Map<string, Configurations>();

  constructor(redirectUrl: string, allowed: AllowedHosts) {
    this.redirectUrl = redirectUrl;
    this.allowed = allowed;
    const fetch = outsideFetch(allowed);
    this.fetch = (url, options) => {
      this.requireEncrypted(new URL(url));
      return fetch(url, options as Parameters<typeof fetch>[1]) as Promise<Response>;
    };
  }

  /** Asks the provider afresh, and returns its issuer as it spells it. */
  async check(provider: Provider): Promise<string> {
    const [configuration] = await this.discover(provider).catch(providerFailed);
    return configuration.serverMetadata().issuer;
  }

  async begin(provider: Provider): Promise<{ url: URL; challenge: Challenge }> {
    const [configuration] = await this.configurationsOf(provider).catch(providerFailed);
    const offersGroups = configuration.serverMetadata().scopes_supported?.includes('groups');
    const scopes = provider.scopes.length === 0 && offersGroups ? ['groups'] : provider.scopes;
    const challenge = {
      state: openId.randomState(),
      nonce: openId.randomNonce(),
      verifier: openId.randomPKCECodeVerifier(),
    };
    const url = openId.buildAuthorizationUrl(configuration, {
      redirect_uri: this.redirectUrl,
      scope: [...new Set(['openid', 'email', 'profile', ...scopes])].join(' '),
      state: challenge.state,
      nonce: challenge.nonce,
      code_challenge: await openId.calculatePKCECodeChallenge(challenge.verifier),
      code_challenge_method: 'S256',
    });
    this.requireEncrypted(url);
    return { url, challenge };
  }

  /** The query is the one that the provider sent the browser back with. */
  finish(provider: Provider, query: string, challenge: Challenge): Promise<Person> {
    return this.exchange(provider, query, challenge).catch(providerFailed);
  }

  private async exchange(provider: Provider, query: string, { state, nonce, verifier }: Challenge): Promise<Person> {
    const configurations = await this.configurationsOf(provider);
    const [configuration, other] = configurations;
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const answer = new URL(this.redirectUrl + query);
    const tokens = await openId.authorizationCodeGrant(configuration, answer, checks).catch(async (error: unknown) => {
      // A provider may offer both ways, and hold each client to the one that it was registered with.
      if (!other || !isClientRefused(error)) throw error;
      const granted = await openId.authorizationCodeGrant(other, answer, checks);
      configurations.splice(0, 2, other, configuration);
      return granted;
    });
    const sources: Claims[] = [tokens.claims() ?? {}];
    const person = personOf(sources, provider);
    if ((person.email && person.groups.length > 0) || !configuration.serverMetadata().userinfo_endpoint) return person;
    // Many providers keep the ID token thin.
    return personOf(
      [...sources, await openId.fetchUserInfo(configuration, tokens.access_token, person.subject)],
      provider,
    );
  }

  private async configurationsOf(provider: Provider): Promise<Configurations> {
    const key = digestOf(provider.issuer, provider.clientId, provider.clientSecret);
    const known = this.remembered.get(key);
    if (known) return known;
    const configurations = await this.discover(provider);
    this.remembered.set(key, configurations);
    setTimeout(() => this.remembered.delete(key), REMEMBERED_MS).unref();
    return configurations;
  }

  private async discover({ issuer, clientId, clientSecret }: Provider): Promise<Configurations> {
    const basic = await openId.discovery(
      new URL(bareIssuer(issuer) + DISCOVERY_PATH),
      clientId,
      undefined,
      clientSecret ? openId.ClientSecretBasic(clientSecret) : undefined,
      // requireEncrypted decides, host by host.
      { [openId.customFetch]: this.fetch, execute: [openId.allowInsecureRequests], timeout: TIMEOUT_SECS },
    );
    const server = basic.serverMetadata();
    if (bareIssuer(server.issuer) !== bareIssuer(issuer)) {
      throw invalid('sso.invalid/issuer', { issuer, actual: server.issuer });
    }
    const offered = server.token_endpoint_auth_methods_supported ?? [];
    if (!clientSecret || !offered.includes('client_secret_post')) return [basic];

    const post = new openId.Configuration(server, clientId, undefined, openId.ClientSecretPost(clientSecret));
    post[openId.customFetch] = this.fetch;
    post.timeout = TIMEOUT_SECS;
    openId.allowInsecureRequests(post);
    return offered.includes('client_secret_basic') ? [post, basic] : [post];
  }

  private requireEncrypted(url: URL): void {
    if (url.protocol === 'https:' || (url.protocol === 'http:' && isAllowedHost(this.allowed, url))) return;
    throw invalid('sso.invalid/https', { host: url.host, setting: this.allowed.settingName });
  }
}

/** People paste an issuer with or without its last slash, or the address of its discovery document. */
function bareIssuer(typed: string): string {
  if (!URL.canParse(typed)) throw invalid('sso.invalid/url', { typed });
  return new URL(typed).href.replace(DISCOVERY_PATH, '').replace(/\/$/, '');
}

function isClientRefused(error: unknown): boolean {
  if (error instanceof openId.WWWAuthenticateChallengeError) return true;
  return error instanceof openId.ResponseBodyError && ['invalid_client', 'unauthorized_client'].includes(error.error);
}

function providerFailed(error: unknown): never {
  if (error instanceof openId.AuthorizationResponseError && error.error === 'access_denied') {
    throw forbidden('sso.denied');
  }
  const causes: unknown[] = [];
  for (let cause = error; cause instanceof Error; cause = cause.cause) causes.push(cause);
  const answered = error instanceof openId.ResponseBodyError || error instanceof openId.AuthorizationResponseError;
  const reason = answered ? `it answered ${error.error}` : messageOf(causes.at(-1) ?? error);
  throw causes.find((cause) => cause instanceof NyxError) ?? refused('sso.provider_failed', { reason });
}
