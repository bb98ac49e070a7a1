import { fromNow } from '@nythronix/kit/common/clock';
import type { Database } from '@nythronix/kit/service/store/database';
import { notFound, unauthenticated } from '@nythronix/kit/common/errors';
import { newId } from '@nythronix/kit/client/ids';
import { formatLabels, normalizeLabels } from '@nythronix/kit/common/labels';
import type { MeshClient } from '@nythronix/kit/service/mesh';
import type { Page, PageRequest } from '@nythronix/kit/service/paging';
import { actorOf, type Principal } from '@nythronix/kit/service/principal';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import { MachineInternalServiceDefinition } from '@nythronix/proto/exec';
import type { CreateEnrolmentTokenRequest, EnrolRequest, EnrolResponse } from '@nythronix/proto/identity';
import {
  type Credential,
  credentialExists,
  type CredentialFilter,
  findCredential,
  isLive,
  NEVER,
  revokeCredentials,
  saveDetails,
} from '../store/credentials.ts';
import { type Credentials, type Draft, hashOfToken, type Issued } from './credentials.ts';
import { lockCaller } from './members.ts';

const DEFAULT_TTL_SECS = 3600;

export class Enrolments {
  private readonly database: Database;
  private readonly credentials: Credentials;
  private readonly machines: MeshClient<MachineInternalServiceDefinition>;

  constructor(database: Database, credentials: Credentials, machines: MeshClient<MachineInternalServiceDefinition>) {
    this.database = database;
    this.credentials = credentials;
    this.machines = machines;
  }

  createToken(principal: Principal, request: CreateEnrolmentTokenRequest): Promise<Issued<'enrolment'>> {
    const { organizationId } = principal;
    const details = { labels: normalizeLabels(request.labels), usesLeft: request.uses || 1 };
    const ttlSecs = request.ttlSecs || DEFAULT_TTL_SECS;
    const content = { labels: formatLabels(details.labels), uses: details.usesLeft, ttl_secs: ttlSecs };

    return this.database.transaction(async (tx) => {
      const { id: issuerId } = await lockCaller(tx, principal, 'ROLE_ADMIN');
      const expiresAt = fromNow(tx.clock, ttlSecs * 1000);
      const issued = await this.credentials.issueOnce(
        tx,
        { caller: principal, requestId: request.requestId, content },
        () => ({ kind: 'enrolment', organizationId, subjectId: '', issuerId, details, expiresAt }),
      );
      if (!issued.isRepeat) {
        const subjectId = issued.credential.id;
        tx.audit(organizationId, principal, {
          action: 'identity.enrolment_token.created',
          subjectId,
          details: content,
        });
      }
      return issued;
    });
  }

  listTokens(organizationId: string, page: PageRequest): Promise<Page<Credential<'enrolment'>>> {
    return this.credentials.list({ kinds: ['enrolment'], organizationId }, page);
  }

  revokeToken(principal: Principal, id: string): Promise<void> {
    const { organizationId } = principal;
    const filter: CredentialFilter = { kinds: ['enrolment'], organizationId, id };
    return this.database.transaction(async (tx) => {
      if (!(await credentialExists(tx, filter))) {
        throw notFound('enrolment.not_found');
      }
      if ((await revokeCredentials(tx, filter)).length > 0) {
        tx.audit(organizationId, principal, { action: 'identity.enrolment_token.revoked', subjectId: id });
      }
    });
  }

  /** The credential is shown only once svc-exec knows the machine. If it is away, the agent repeats its request. */
  async enrol({ requestId, token, name: typedName }: EnrolRequest): Promise<EnrolResponse> {
    const name = typedName.trim();
    const { issued, labels } = await this.database.transaction(async (tx) => {
      const enrolment = await findCredential(tx, { tokenHash: hashOfToken(token) });
      if (enrolment?.kind !== 'enrolment') throw invalidToken('unknown');
      const repeatable = { caller: enrolment, requestId, content: name };
      return {
        issued: await this.credentials.issueOnce(tx, repeatable, () => spendUse(tx, enrolment, name)),
        labels: enrolment.details.labels,
      };
    });
    const { organizationId, subjectId: machineId } = issued.credential;
    const { machine } = await this.machines.registerMachine({ machineId, name, labels }, { organizationId });
    return { machineId, machineName: machine?.name ?? name, credential: issued.token };
  }

  /** svc-exec audits it, as it knows the machine's present name. */
  async revokeMachine(principal: Principal, machineId: string): Promise<void> {
    const { organizationId } = principal;
    const filter: CredentialFilter = { kinds: ['agent'], organizationId, subjectId: machineId };
    await this.database.transaction(async (tx) => {
      if (!(await credentialExists(tx, filter))) throw notFound('machine.not_found');
      if ((await revokeCredentials(tx, filter)).length === 0) return;
      tx.send(MachineInternalServiceDefinition, 'retireMachine', organizationId, {
        machineId,
        actor: actorOf(principal),
      });
    });
    await this.database.outbox.tried(MachineInternalServiceDefinition, organizationId);
  }
}

async function spendUse(tx: Transaction, enrolment: Credential<'enrolment'>, name: string): Promise<Draft<'agent'>> {
  const { id, organizationId, details } = enrolment;
  if (details.usesLeft === 0) throw invalidToken('used_up');
  if (!isLive(enrolment, tx.clock)) throw invalidToken(enrolment.revoked ? 'revoked' : 'expired');
  await saveDetails(tx, { ...enrolment, details: { ...details, usesLeft: details.usesLeft - 1 } });
  if (details.usesLeft === 1) await revokeCredentials(tx, { kinds: ['enrolment'], id });

  const machineId = newId();
  tx.audit(
    organizationId,
    { kind: 'ACTOR_KIND_AGENT', id: machineId, name },
    { action: 'identity.enrolment_token.used', subjectId: id, machineId, details: { name } },
  );
  return { kind: 'agent', organizationId, subjectId: machineId, details: { name }, expiresAt: NEVER };
}

function invalidToken(state: 'unknown' | 'used_up' | 'revoked' | 'expired'): Error {
  return unauthenticated(`enrolment.invalid/${state}`);
}
