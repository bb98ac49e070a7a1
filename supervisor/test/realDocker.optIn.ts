// npm run test:docker runs this against the engine that DOCKER_HOST names.
import { randomUUID } from 'node:crypto';
import Docker from 'dockerode';
import { DockerDriver } from '../src/drivers/dockerDriver.ts';
import { driverContract, TEMPLATE } from './support/driverContract.ts';

describe('the docker driver, on a real engine', () => {
  const name = `nythronix-test-${randomUUID()}`;
  let network: Docker.Network;
  before(async () => (network = await new Docker().createNetwork({ Name: name, Internal: true })));
  after(() => network?.remove());

  driverContract(() => new DockerDriver({ ...TEMPLATE, image: 'node:24-bookworm-slim' }, name));
});
