import { lookup } from 'node:dns/promises';
import { type Clock, msSince } from '@nythronix/kit/common/clock';
import { forbidden, invalid, NyxError } from '@nythronix/kit/common/errors';
import { phrase, type Phrase } from '@nythronix/kit/common/phrase';
import {
  type AllowedHosts,
  isAllowedHost,
  isPublicAddress,
  type OutsideFetch,
  outsideFetch,
} from '@nythronix/kit/service/outsideFetch';
import { Sealer } from '@nythronix/kit/service/sealer';
import type { CreateNotifierRequest, NotifierKind } from '@nythronix/proto/chat';
import type { Settings } from '../../../settings.ts';
import type { CardSummary, NotifierRow } from '../../../store/integrations/notifiers.ts';
import type { Address, Carrier, Failure } from './carrier.ts';
import { signedWebhook } from './signedWebhook.ts';
import { slack } from './slack.ts';
import { telegram } from './telegram.ts';

const MAX_WAIT_MS = 3_600_000;
const CARRIERS: Partial<Record<NotifierKind, Carrier>> = {
  NOTIFIER_KIND_SLACK: slack,
  NOTIFIER_KIND_TELEGRAM: telegram,
  NOTIFIER_KIND_WEBHOOK: signedWebhook,
};

export interface Attempt {
  failure: Failure | undefined;
  paceMs: number;
}

/** Holds notifiers' secrets, and makes their requests. */
export class Courier {
  private readonly settings: Settings;
  private readonly clock: Clock;
  private readonly sealer: Sealer;
  private readonly allowed: AllowedHosts;
  private readonly fetchTenantUrl: OutsideFetch;
  private readonly fetchTelegram: OutsideFetch;

  constructor(settings: Settings, clock: Clock) {
    this.clock = clock;
    this.settings = settings;
    this.sealer = new Sealer(settings.NYX_MESH_SECRET, 'notifier addresses');
    this.allowed = { hosts: settings.NYX_NOTIFY_ALLOWED_HOSTS, settingName: 'NYX_NOTIFY_ALLOWED_HOSTS' };
    this.fetchTenantUrl = outsideFetch(this.allowed);
    const hosts = [new URL(settings.NYX_TELEGRAM_API_URL).host];
    this.fetchTelegram = outsideFetch({ hosts, settingName: 'NYX_TELEGRAM_API_URL' });
  }

  /** A private address is refused now to tell the admin at once. Each connection checks it again. */
  async addressOf(request: CreateNotifierRequest): Promise<Address> {
    const address = carrierOf(request.kind).addressOf(request);
    const url = address.url ? new URL(address.url) : undefined;
    if (!url || isAllowedHost(this.allowed, url)) return address;
    const setting = this.allowed.settingName;
    const found = await lookup(url.hostname.replace(/^\[|\]$/g, ''), { all: true }).catch(() => []);
    if (!found.every((one) => isPublicAddress(one.address))) {
      throw forbidden('network.private_address', { host: url.hostname, setting });
    }
    if (url.protocol !== 'https:') throw invalid('notifier.invalid/plain_http', { setting });
    return address;
  }

  stored(address: Address): Pick<NotifierRow, 'sealedAddress' | 'destination'> {
    const destination = address.url ? new URL(address.url).host : (address.chatId ?? '');
    return { sealedAddress: this.sealer.seal(JSON.stringify(address)), destination };
  }

  async send(
    notifier: NotifierRow,
    deliveryId: string,
    summary: CardSummary | undefined,
    stop?: AbortSignal,
  ): Promise<Attempt> {
    const opened = this.sealer.open(notifier.sealedAddress);
    if (!opened) {
      const problem = phrase('problem.other_secret');
      return { failure: { problem, isFinal: true }, paceMs: 0 };
    }
    const address = JSON.parse(opened) as Address;
    const carrier = carrierOf(notifier.kind);
    const card = summary && notifier.hideCommand ? { ...summary, command: undefined, reason: undefined } : summary;
    const { body, headers } = carrier.compose(address, {
      deliveryId,
      time: this.clock.now(),
      card,
      cabinetUrl: this.settings.NYX_PUBLIC_URL,
    });
    const timeout = AbortSignal.timeout(this.settings.NYX_NOTIFY_TIMEOUT_SECS * 1000);
    const init = {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json', 'user-agent': 'Nythronix', ...headers },
      signal: stop ? AbortSignal.any([timeout, stop]) : timeout,
    };
    const paceMs = carrier.paceMs(address);
    try {
      const response = await (address.url
        ? this.fetchTenantUrl(address.url, init)
        : this.fetchTelegram(`${this.settings.NYX_TELEGRAM_API_URL}/bot${address.botToken}/sendMessage`, init));
      const failure = carrier.judge({ status: response.status, text: await response.text() }, address);
      const waitMs = Math.min(
        failure?.waitMs ?? retryAfterMs(response.headers.get('retry-after') ?? '', this.clock),
        MAX_WAIT_MS,
      );
      return { failure: failure && { ...failure, waitMs }, paceMs };
    } catch (error) {
      if (error instanceof NyxError) return { failure: { problem: error.phrase, isFinal: true }, paceMs };
      const problem = timeout.aborted
        ? phrase('problem.no_answer', { secs: this.settings.NYX_NOTIFY_TIMEOUT_SECS })
        : outageText(error);
      return { failure: { problem, isFinal: false }, paceMs };
    }
  }
}

function carrierOf(kind: NotifierKind): Carrier {
  const carrier = CARRIERS[kind];
  if (!carrier) throw invalid('request.invalid/notifier_kind');
  return carrier;
}

/** The header holds seconds or a date. */
function retryAfterMs(header: string, clock: Clock): number {
  return (/^\d+$/.test(header) ? Number(header) * 1000 : -msSince(clock, new Date(header))) || 0;
}

/** Only the code: an error's message can quote the URL, which holds the secret. */
function outageText(error: unknown): Phrase {
  const code = (error as { cause?: { code?: unknown } }).cause?.code;
  return typeof code === 'string' ? phrase('problem.request_failed', { code }) : phrase('problem.cut_off');
}
