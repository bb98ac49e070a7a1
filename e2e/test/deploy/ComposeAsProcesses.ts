import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { findProgram } from '@nythronix/deploy/programs/findProgram';
import { REDIS } from '@nythronix/deploy/stores/privateRedis';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventuallyOrLog } from '@nythronix/e2e/eventually';
import { freePort } from '@nythronix/e2e/freePort';
import { runCommand } from '@nythronix/e2e/runCommand';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { testProgram } from '@nythronix/e2e/testPrograms';
import { testFleet } from '@nythronix/e2e/testStores';
import { expect } from 'chai';
import { mysqlLikeImage } from './mysqlImage.ts';

const IMAGE_FOLDER = '/opt/nythronix';
const FIXED_PORTS = [3306, 6379, 7000, 8080, 9464];

/** docker-compose.yml as the real Compose resolves it, in a folder that holds only these files beside it. */
export async function resolveCompose(files = {}) {
  const folder = temporaryFolder();
  copyFileSync(join(CHECKOUT, 'docker-compose.yml'), join(folder, 'docker-compose.yml'));
  cpSync(join(CHECKOUT, 'deploy/compose'), join(folder, 'deploy/compose'), { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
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
 * docs/deploy.md lists each way in which this departs from the file.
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
    await stack.#addClient('mysqladmin', `--no-defaults --port=${stack.port('mysql', 3306)}`);
    await stack.#addClient('redis-cli', `-p ${stack.port('redis', 6379)}`);
    stack.imageEnvironment = Object.fromEntries(
      /^ENV (.*)/m
        .exec(dockerfile)[1]
        .split(' ')
        .map((pair) => pair.split(/=(.*)/, 2)),
    );
    atEndOfFile(() => stack.down());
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

  down() {
    return this.#fleet.stop();
  }

  /** `docker compose restart`, for one service. */
  async restart(name) {
    await this.#fleet.get(name).terminate();
    await this.#fleet.get(name).start();
    await this.#untilHealthy(name);
  }

  /** Runs the service's health check once. */
  async isHealthy(name) {
    const [kind, ...test] = this.config.services[name].healthcheck.test;
    const command = kind === 'CMD' ? test : ['sh', '-c', test[0].replaceAll('$$', '$')];
    return (await this.exec(name, command)).exitCode === 0;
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
    const { services } = this.config;
    const needed = Object.entries(services[name].depends_on ?? {}).filter(
      ([other, { required }]) => required || !services[other].profiles,
    );
    return Promise.all(needed.map(([other]) => this.#start(other)));
  }

  async #launch(name) {
    if (!this.config.services[name].restart) return this.runToCompletion(name);
    await this.#fleet.start([await this.#specOf(name)]);
    await this.#untilHealthy(name);
  }

  #untilHealthy(name) {
    return eventuallyOrLog(this.#fleet.get(name), () => this.isHealthy(name));
  }

  async #specOf(name) {
    const [command, ...given] = this.config.services[name].command;
    const args = given.map((arg) => this.#translate(name, arg));
    const env = this.#environmentOf(name);
    if (name === 'mysql') {
      const mysql = await mysqlLikeImage({
        port: this.port(name, 3306),
        flags: args,
        database: env.MYSQL_DATABASE,
        user: env.MYSQL_USER,
        password: readFileSync(env.MYSQL_PASSWORD_FILE, 'utf8'),
        rootPassword: readFileSync(env.MYSQL_ROOT_PASSWORD_FILE, 'utf8'),
      });
      this.mysql = mysql;
      return mysql.spec;
    }
    if (name === 'redis') {
      const redis = await findProgram(REDIS);
      args.push('--bind', '127.0.0.1', '--port', String(this.port(name, 6379)));
      return {
        name,
        command: redis.path,
        args,
        env: redis.env,
        cwd: this.volume('redis'),
        readyLine: /ready to accept/i,
      };
    }
    return { name, command, args, env, cwd: this.install, readyLine: /"msg":"ready"/ };
  }

  /** Puts a store's client on PATH, aimed at the port that stands for its usual one. */
  async #addClient(name, options) {
    const { path, env } = await testProgram(name);
    const variables = Object.entries(env).map(([key, value]) => `${key}='${value}'`);
    const script = `#!/bin/sh\nexec env ${variables.join(' ')} '${path}' ${options} "$@"\n`;
    writeFileSync(join(this.#folder, 'bin', name), script, { mode: 0o755 });
  }

  #environmentOf(name) {
    const { environment = {}, volumes = [] } = this.config.services[name];
    const given = Object.entries({ ...this.imageEnvironment, ...environment });
    const env = Object.fromEntries(given.map(([key, value]) => [key, this.#translate(name, value)]));
    // These files hold addresses too.
    for (const key of ['NYX_MYSQL_URL_FILE', 'NYX_REDIS_URL_FILE'].filter((setting) => env[setting])) {
      const url = this.#translate(name, readFileSync(env[key], 'utf8'));
      env[key] = join(this.#containerRoot(name), key);
      if (!existsSync(env[key])) writeFileSync(env[key], url);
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
    const withPaths = text.replaceAll(/(?<=ssl-ca=|cat )\/[\w./-]+/g, (path) => this.#translate(name, path));
    return withPaths.replaceAll(/([\w.-]+):(\d+)\b/g, (address, host, port) => {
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
