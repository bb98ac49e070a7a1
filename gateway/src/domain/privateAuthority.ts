// @peculiar/x509 needs this loaded first.
import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import { type Clock, fromNow } from '@nythronix/kit/common/clock';
import type { Database } from '@nythronix/kit/service/store/database';
import { fingerprintOf } from '@nythronix/kit/client/pinnedAuthority';
import { SettingsError } from '@nythronix/kit/client/settings';
import { Sealer } from '@nythronix/kit/service/sealer';
import * as x509 from '@peculiar/x509';
import { findAuthority, insertAuthority, type StoredAuthority } from '../store/authorities.ts';
import { DAY_MS } from './durations.ts';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const AUTHORITY_LIFE_MS = 30 * 365 * DAY_MS;
const SERVER_LIFE_MS = 30 * DAY_MS;
/** For machines whose clocks are behind. */
const BACKDATED_MS = DAY_MS;

/** A certificate chain and its key, in PEM. */
export interface ServerIdentity {
  cert: string;
  key: string;
}

/** The CA that clients pin. They trust it, not the server's certificate, which can thus be replaced at any time. */
export class PrivateAuthority {
  readonly fingerprint: string;
  readonly pem: string;
  private readonly certificate: x509.X509Certificate;
  private readonly signingKey: webcrypto.CryptoKey;
  private readonly clock: Clock;

  private constructor(certificate: x509.X509Certificate, signingKey: webcrypto.CryptoKey, clock: Clock) {
    this.clock = clock;
    this.certificate = certificate;
    this.signingKey = signingKey;
    this.pem = certificate.toString('pem');
    this.fingerprint = fingerprintOf(Buffer.from(certificate.rawData));
  }

  /** The first replica to start makes it. */
  static async open(database: Database, meshSecret: string): Promise<PrivateAuthority> {
    const sealer = new Sealer(meshSecret, 'certificate authority');
    const { certificate, sealedKey } = await database.transaction(
      async (tx) => (await findAuthority(tx)) ?? insertAuthority(tx, await generate(sealer, database.clock)),
    );
    const keyPem = sealer.open(sealedKey);
    if (!keyPem) {
      throw new SettingsError(
        "NYX_MESH_SECRET: it is not the one that this database's CA was sealed with. Restore it.",
      );
    }
    const keyDer = x509.PemConverter.decodeFirst(keyPem);
    const signingKey = await webcrypto.subtle.importKey('pkcs8', keyDer, ALGORITHM, false, ['sign']);
    return new PrivateAuthority(new x509.X509Certificate(certificate), signingKey, database.clock);
  }

  /** The chain ends with the CA itself, so that a client with only its fingerprint can fetch it. */
  async issue(names: string[]): Promise<ServerIdentity> {
    const { publicKey, privateKey } = await generateKeys();
    const certificate = await x509.X509CertificateGenerator.create({
      subject: 'CN=Nythronix gateway',
      issuer: this.certificate.subject,
      notBefore: fromNow(this.clock, -BACKDATED_MS),
      notAfter: fromNow(this.clock, SERVER_LIFE_MS),
      signingAlgorithm: ALGORITHM,
      publicKey,
      signingKey: this.signingKey,
      extensions: [
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension(names.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }))),
        await x509.AuthorityKeyIdentifierExtension.create(this.certificate.publicKey),
      ],
    });
    return { cert: `${certificate.toString('pem')}\n${this.pem}\n`, key: pemOf(privateKey) };
  }
}

async function generate(sealer: Sealer, clock: Clock): Promise<StoredAuthority> {
  const keys = await generateKeys();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: 'CN=Nythronix private CA',
    notBefore: fromNow(clock, -BACKDATED_MS),
    notAfter: fromNow(clock, AUTHORITY_LIFE_MS),
    signingAlgorithm: ALGORITHM,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return { certificate: certificate.toString('pem'), sealedKey: sealer.seal(pemOf(keys.privateKey)) };
}

function generateKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
}

function pemOf(privateKey: webcrypto.CryptoKey): string {
  return KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
}
