import { startMesh } from '@nythronix/e2e/mesh';
import { connectGateway } from '@nythronix/kit/gatewayClient';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { SessionServiceDefinition } from '@nythronix/proto/identity';
import { createChannel, createClient, FetchTransport } from 'nice-grpc-web';
describe('smoke', () => it('works', async () => {
  const mesh = await startMesh({ only: ['gateway','svc-audit'] });
  try {
  const org = await mesh.newOrganization();
  const op = await org.invite({categories:['DB']});
  const [{certificate}] = await mesh.sql('select certificate from identity_authorities');
  console.log(await connectGateway({server: mesh.server, ca: certificate}, op.token).client(SessionServiceDefinition).getSelf({}));
  for await (const e of org.owner.client(AuditServiceDefinition).followEvents({afterSequence:0})) { console.log(e.event.action); break; }
  const web = createClient(SessionServiceDefinition, createChannel(mesh.url + '/api', FetchTransport()));
  console.log(await web.signIn({email: op.email, password: op.password}, {onHeader: (h)=>console.log(h.get('set-cookie'))}));
  console.log(await web.getSelf({}).catch(e=>e.message));
  await mesh.restart('gateway');
  } finally { console.log(mesh.logs('gateway')); }
}));
