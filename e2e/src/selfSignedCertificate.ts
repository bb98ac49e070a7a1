import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { temporaryFolder } from './temporaryFolder.ts';

const REQUEST = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem';

/** A certificate for one host name, which is also the CA that a client must be given. */
export async function selfSignedCertificate(
  name: string,
): Promise<Record<'cert' | 'key' | 'certFile' | 'keyFile', string>> {
  const folder = temporaryFolder();
  const subject = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=DNS:${name}`];
  await runToEnd('openssl', [...REQUEST.split(' '), ...subject], { cwd: folder });
  const [certFile, keyFile] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  return { certFile, keyFile, cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8') };
}
