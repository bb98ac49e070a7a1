import { randomBytes } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { findProgram } from '@nythronix/deploy/programs/findProgram';
import { withMysql } from '@nythronix/deploy/stores/mysqlConnection';
import { REDIS } from '@nythronix/deploy/stores/privateRedis';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventuallyOrLog } from '@nythronix/e2e/eventually';
import { freePort } from '@nythronix/e2e/freePort';
import { runCommand } from '@nythronix/e2e/runCommand';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { testProgram } from '@nythronix/e2e/testPrograms';
import { newStores, testFleet } from '@nythronix/e2e/testStores';
import { expect } from 'chai';

const IMAGE_FOLDER = '/opt/nythronix';
const FIXED_PORTS = [6379, 7000, 8080, 9464];

/** docker-compose.yml as the real Compose resolves it, in a folder that holds only these files beside it. */
export async function resolveCompose(files = {}) {
  const folder = temporaryFolder();
  copyFileSync(join(CHECKOUT, 'docker-compose.yml'), join(folder, 'docker-compose.yml'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const { path } = await testProgram('docker-compose');
  // The shell's variables win over `.env`.
  const env = { NODE_EXTRA_CA_CERTS: undefined };
  const result = await runCommand(path, ['--profile=*', 'config', '--format=json'], { cwd: folder, env });
  expect(result).to.include({ exitCode: 0, stderr: '' });
  return { ...result.json, folder };
}

/**
 * Runs each service's command, environment and health check as plain processes, in the order of `depends_on`.
 * A path becomes a folder only if the service mounts it, and a name becomes an address only if they share a network.
 */
export class ComposeAsProcesses {
  /** What each service that ran to its end printed. */
  outputs = {};
  #folder = temporaryFolder();
  #fleet = testFleet(this.#folder);
  #ports = new Map();
  #started = new Map();

  /** `install` stands for the image's folder, and `engine` for the engine's socket. */
  static async create(config, install, engine) {
    const stack = Object.assign(new ComposeAsProcesses(), { config, install, engine });
    for (const name of Object.keys(config.services)) {
      for (const port of FIXED_PORTS) stack.#ports.set(`${name}:${port}`, await freePort());
    }
    mkdirSync(join(stack.#folder, 'bin'));
    const dockerfile = readFileSync(join(CHECKOUT, 'Dockerfile'), 'utf8');
    for (const [, target, name] of dockerfile.matchAll(/ln -s (\S+) \/usr\/local\/(bin\/\w+)/g)) {
      symlinkSync(target.replace(IMAGE_FOLDER, install), join(stack.#folder, name));
    }
    stack.imageEnvironment = Object.fromEntries(
      /^ENV (.*)/m
        .exec(dockerfile)[1]
        .split(' ')
        .map((pair) => pair.split(/=(.*)/, 2)),
    );
    atEndOfFile(() => stack.#fleet.stop());
    return stack;
  }

  port(name, port) {
    return this.#ports.get(`${name}:${port}`) ?? Number(port);
  }

  volume(name) {
    const path = join(this.#folder, 'volumes', name);
    mkdirSync(path, { recursive: true });
    return path;
  }

  async up() {
    const names = Object.keys(this.config.services).filter((name) => !this.config.services[name].profiles);
    await Promise.all(names.map((name) => this.#start(name)));
  }

  /** `docker compose exec`. */
  exec(name, [command, ...args]) {
    const env = this.#environmentOf(name);
    return runCommand(
      command,
      args.map((arg) => this.#translate(name, arg)),
      { env, cwd: this.install },
    );
  }

  /** `docker compose run --rm -T`. The rest is a shell's text, so that it can redirect. */
  async run(name, rest) {
    await this.#startDependencies(name);
    const line = `${this.config.services[name].entrypoint.join(' ')} ${rest}`;
    return runCommand('/bin/sh', ['-c', line], { env: this.#environmentOf(name), cwd: this.install });
  }

  /** Runs a service that ends by itself, as every `up` does again. */
  async runToCompletion(name) {
    const { exitCode, stdout, stderr } = await this.exec(name, this.config.services[name].command);
    expect(exitCode, `${name}: ${stderr}`).to.equal(0);
    this.outputs[name] = stdout;
  }

  #start(name) {
    if (!this.#started.has(name))
      this.#started.set(
        name,
        this.#startDependencies(name).then(() => this.#launch(name)),
      );
    return this.#started.get(name);
  }

  #startDependencies(name) {
    return Promise.all(Object.keys(this.config.services[name].depends_on ?? {}).map((other) => this.#start(other)));
  }

  async #launch(name) {
    const {
      command: [command, ...given],
      restart,
      healthcheck,
    } = this.config.services[name];
    if (name === 'mysql') return this.#makeDatabase();
    if (!restart) return this.runToCompletion(name);

    const args = given.map((arg) => this.#translate(name, arg));
    if (name === 'redis') {
      const { path, env } = await findProgram(REDIS);
      args.push('--bind', '127.0.0.1', '--port', String(this.port(name, 6379)));
      const spec = { name, command: path, args, env, cwd: this.volume('redis'), readyLine: /ready to accept/i };
      return this.#fleet.start([spec]);
    }
    const env = this.#environmentOf(name);
    await this.#fleet.start([{ name, command, args, env, cwd: this.install, readyLine: /"msg":"ready"/ }]);
    await eventuallyOrLog(this.#fleet.get(name), async () => {
      expect(await this.exec(name, healthcheck.test.slice(1))).to.include({ exitCode: 0 });
    });
  }

  /** As the image does: a user with that password, and rights to one database. The server is shared, so names differ. */
  async #makeDatabase() {
    const { MYSQL_USER, MYSQL_DATABASE, MYSQL_PASSWORD_FILE } = this.#environmentOf('mysql');
    const password = readFileSync(MYSQL_PASSWORD_FILE, 'utf8');
    const url = new URL((await newStores()).mysqlUrl);
    const user = `compose_${randomBytes(4).toString('hex')}`;
    await withMysql(url.href, async (mysql) => {
      await mysql.query("CREATE USER ?@'localhost' IDENTIFIED BY ?", [user, password]);
      await mysql.query("GRANT ALL ON ??.* TO ?@'localhost'", [url.pathname.slice(1), user]);
    });
    this.mysqlUrl = Object.assign(url, { username: user, password }).href;
    this.composeMysqlUrl = `mysql://${MYSQL_USER}:${password}@mysql:3306/${MYSQL_DATABASE}`;
  }

  #environmentOf(name) {
    const { environment = {}, volumes = [] } = this.config.services[name];
    const given = Object.entries({ ...this.imageEnvironment, ...environment });
    const env = Object.fromEntries(given.map(([key, value]) => [key, this.#translate(name, value)]));
    // These files hold addresses too.
    for (const key of ['NYX_MYSQL_URL', 'NYX_REDIS_URL'].filter((setting) => env[`${setting}_FILE`])) {
      const url = readFileSync(env[`${key}_FILE`], 'utf8');
      env[key] = url === this.composeMysqlUrl ? this.mysqlUrl : this.#translate(name, url);
    }
    if (name === 'gateway') {
      Object.assign(env, { NYX_HOST: '127.0.0.1', NYX_PORT: String(this.port(name, env.NYX_PORT)) });
    }
    // Without the mount it gets a path where nothing listens, never this machine's own engine.
    const hasEngine = volumes.some(({ target }) => target === '/var/run/docker.sock');
    env.DOCKER_HOST = `unix://${hasEngine ? this.engine.socketPath : join(this.#folder, 'absent.sock')}`;
    return { ...env, PATH: `${join(this.#folder, 'bin')}:${dirname(process.execPath)}:/usr/bin:/bin` };
  }

  #translate(name, text) {
    const { services } = this.config;
    if (text.startsWith('/')) {
      const mount = services[name].volumes?.find(({ target }) => `${text}/`.startsWith(`${target}/`));
      if (mount?.type === 'bind') return text.replace(mount.target, mount.source);
      return join(this.#containerRoot(name), text);
    }
    const self = services[name].network_mode?.split('service:')[1] ?? name;
    return text.replace(/([\w.-]+):(\d+)/, (address, host, port) => {
      const isOwn = ['0.0.0.0', '127.0.0.1'].includes(host);
      if (isOwn) return this.#ports.has(`${self}:${port}`) ? `127.0.0.1:${this.port(self, port)}` : address;
      if (!services[host]) return address;
      const shared = Object.keys(services[self].networks).filter((network) => network in services[host].networks);
      expect(shared, `the networks that ${name} shares with ${host}`).to.not.be.empty;
      return `localhost:${this.port(host, port)}`;
    });
  }

  /** A folder that holds links to the service's volumes, and nothing else. */
  #containerRoot(name) {
    const root = join(this.#folder, 'containers', name);
    if (!mkdirSync(root, { recursive: true })) return root;
    for (const { type, source, target } of this.config.services[name].volumes ?? []) {
      if (type !== 'volume') continue;
      mkdirSync(dirname(join(root, target)), { recursive: true });
      symlinkSync(this.volume(source), join(root, target));
    }
    return root;
  }
}

/** What the Dockerfile leaves in the image: the archive, unpacked. */
export async function unpackLikeDockerfile(archive) {
  const folder = temporaryFolder();
  await runToEnd('tar', ['-xzf', archive, '-C', folder, '--strip-components=1']);
  return folder;
}
