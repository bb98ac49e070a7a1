import { MockDockerEngine } from '@nythronix/e2e/MockDockerEngine';
import { expect } from 'chai';
import { nameOf } from '../src/drivers/copyNames.ts';
import { DockerDriver } from '../src/drivers/dockerDriver.ts';
import { driverContract, newCopy, TEMPLATE } from './support/driverContract.ts';

describe('the docker driver, on a mock of the Engine API', () => {
  let engine: MockDockerEngine;
  const open = ({ network = 'workers', image = TEMPLATE.image } = {}) =>
    new DockerDriver({ ...TEMPLATE, image }, network, { socketPath: engine.socketPath });
  const failureOf = (call) => call.then(() => expect.fail('It succeeded.'), String);

  before(async () => {
    engine = await MockDockerEngine.start();
    engine.networks = ['workers', 'other'];
  });

  driverContract(open);

  it('gives a container no rights, limits, and the one network', async () => {
    const copy = newCopy();
    await open().start({ ...copy, env: {} });
    const { User, HostConfig } = engine.containers.get(nameOf(copy)).body;
    expect(User).to.equal('1000:1000');
    expect(HostConfig).to.deep.include({
      NetworkMode: 'workers',
      ExtraHosts: ['host.docker.internal:host-gateway'],
      ReadonlyRootfs: true,
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges:true'],
      Memory: 256 * 2 ** 20,
      PidsLimit: 256,
    });
    expect(HostConfig).to.not.have.any.keys('Binds', 'Mounts', 'Privileged', 'PortBindings', 'AutoRemove');
  });

  it("does not see another installation's workers", async () => {
    await open().start({ ...newCopy(), env: {} });
    expect(await open({ network: 'other' }).list()).to.deep.equal([]);
  });

  it('pulls a missing image, and reports a pull that fails after its answer began', async () => {
    engine.pullableImages.add('team/nythronix:2');
    await open({ image: 'team/nythronix:2' }).start({ ...newCopy(), env: {} });
    expect(await failureOf(open({ image: 'team/typo:2' }).start({ ...newCopy(), env: {} }))).to.include(
      'manifest for team/typo:2 not found',
    );
    expect(await open().list()).to.have.length(1);
  });

  it('leaves no container behind when a start fails', async () => {
    expect(await failureOf(open({ network: 'gone' }).start({ ...newCopy(), env: {} }))).to.include('network gone');
    expect(engine.containers.size).to.equal(0);
  });

  it('names the setting when a container runs out of memory', async () => {
    const copy = newCopy();
    await open().start({ ...copy, env: {} });
    const container = engine.containers.get(nameOf(copy));
    container.isOutOfMemory = true;
    await container.process.end(0);
    expect((await open().list())[0].exitReason.text).to.include('NYX_WORKER_MEMORY_MIB');
  });

  it('carries on when an upgrade of the engine drops the API version in use', async () => {
    const driver = open();
    await driver.start({ ...newCopy(), env: {} });
    engine.apiVersions = { oldest: '1.60', newest: '1.61' };
    expect(await driver.list()).to.have.length(1);
  });

  it('fails, and does not report an empty list, when the engine is away', async () => {
    const driver = new DockerDriver(TEMPLATE, 'workers', { socketPath: `${engine.socketPath}.missing` });
    expect(await failureOf(driver.list())).to.include('ENOENT');
  });
});
