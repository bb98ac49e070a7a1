import { createHmac, createPrivateKey, createPublicKey, type KeyObject, sign } from 'node:crypto';
import { type ChainHead, checkpointStatement, isSignedBy } from '@nythronix/kit/client/auditChain';
import type { Clock } from '@nythronix/kit/common/clock';
import { invalid } from '@nythronix/kit/common/errors';
import type { Checkpoint } from '@nythronix/proto/audit';

/** The PKCS #8 wrapping of a 32-byte Ed25519 seed (RFC 8410). */
const ED25519_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

/** Signs chain heads with a key derived from the mesh secret, so the database alone cannot forge one. */
export class Checkpoints {
  private readonly privateKey: KeyObject;
  private readonly publicKey: string;
  private readonly clock: Clock;

  constructor(meshSecret: string, clock: Clock) {
    this.clock = clock;
    const seed = createHmac('sha256', meshSecret).update('audit checkpoints').digest();
    this.privateKey = createPrivateKey({ key: Buffer.concat([ED25519_PREFIX, seed]), format: 'der', type: 'pkcs8' });
    this.publicKey = createPublicKey(this.privateKey).export({ format: 'jwk' }).x ?? '';
  }

  sign(head: ChainHead): Checkpoint {
    const unsigned: Checkpoint = { ...head, time: this.clock.now(), publicKey: this.publicKey, signature: '' };
    return { ...unsigned, signature: sign(null, checkpointStatement(unsigned), this.privateKey).toString('base64url') };
  }

  accept(organizationId: string, checkpoint: Checkpoint): ChainHead {
    if (checkpoint.organizationId === organizationId && isSignedBy(this.publicKey, checkpoint)) return checkpoint;
    throw invalid('audit.bad_checkpoint');
  }
}
