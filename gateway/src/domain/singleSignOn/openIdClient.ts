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

/** The authorization code flow with PKCE, against any organization's provider. */
export class OpenIdClient {
  private readonly redirectUrl: string;
  private readonly allowed: AllowedHosts;
  private readonly fetch: openId.CustomFetch;
  private readonly remembered = new Map<string, openId.Configuration>();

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
    return (await this.discover(provider).catch(providerFailed)).serverMetadata().issuer;
  }

  async begin(provider: Provider): Promise<{ url: URL; challenge: Challenge }> {
    const configuration = await this.configurationOf(provider).catch(providerFailed);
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
    const configuration = await this.configurationOf(provider);
    const tokens = await openId.authorizationCodeGrant(configuration, new URL(this.redirectUrl + query), {
      expectedState: state,
      expectedNonce: nonce,
      pkceCodeVerifier: verifier,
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

  private async configurationOf(provider: Provider): Promise<openId.Configuration> {
    const key = digestOf(provider.issuer, provider.clientId, provider.clientSecret);
    const known = this.remembered.get(key);
    if (known) return known;
    const configuration = await this.discover(provider);
    this.remembered.set(key, configuration);
    setTimeout(() => this.remembered.delete(key), REMEMBERED_MS).unref();
    return configuration;
  }

  private async discover({ issuer, clientId, clientSecret }: Provider): Promise<openId.Configuration> {
    const configuration = await openId.discovery(
      new URL(bareIssuer(issuer) + DISCOVERY_PATH),
      clientId,
      undefined,
      authenticationBy(clientSecret),
      // requireEncrypted decides, host by host.
      { [openId.customFetch]: this.fetch, execute: [openId.allowInsecureRequests], timeout: TIMEOUT_SECS },
    );
    const found = configuration.serverMetadata().issuer;
    if (bareIssuer(found) === bareIssuer(issuer)) return configuration;
    throw invalid('sso.invalid', `The provider at ${issuer} calls itself ${found}. Give that as the issuer.`);
  }

  private requireEncrypted(url: URL): void {
    if (url.protocol === 'https:' || (url.protocol === 'http:' && isAllowedHost(this.allowed, url))) return;
    throw invalid('sso.invalid', `${url.host} must be reached by https, unless it is in ${this.allowed.settingName}.`);
  }
}

/** People paste an issuer with or without its last slash, or the address of its discovery document. */
function bareIssuer(typed: string): string {
  if (!URL.canParse(typed)) throw invalid('sso.invalid', `"${typed}" is not a URL such as https://login.example.com.`);
  return new URL(typed).href.replace(DISCOVERY_PATH, '').replace(/\/$/, '');
}

function authenticationBy(secret: string): openId.ClientAuth {
  return (server, ...request) => {
    const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    return (takesPost ? openId.ClientSecretPost : openId.ClientSecretBasic)(secret)(server, ...request);
  };
}

function providerFailed(error: unknown): never {
  if (error instanceof openId.AuthorizationResponseError && error.error === 'access_denied') {
    throw forbidden('sso.denied', 'The identity provider did not let you in.');
  }
  const causes: unknown[] = [];
  for (let cause = error; cause instanceof Error; cause = cause.cause) causes.push(cause);
  const answered = error instanceof openId.ResponseBodyError || error instanceof openId.AuthorizationResponseError;
  const reason = answered ? `it answered ${error.error}` : messageOf(causes.at(-1) ?? error);
  throw (
    causes.find((cause) => cause instanceof NyxError) ??
    refused('sso.provider_failed', `The identity provider failed: ${reason}. Check its issuer, client id and secret.`)
  );
}
