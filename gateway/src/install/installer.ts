import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { machine } from 'node:os';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { isLoopback } from '@nythronix/kit/client/gatewayClient';
import { notFound } from '@nythronix/kit/common/errors';
import type { AgentUpgrade } from '@nythronix/proto/approval';
import { answerText, type HttpRoute } from '../door/httpRoute.ts';
import type { Settings } from '../settings.ts';
import { AgentArchive } from './agentArchive.ts';

const PROGRAM_FILE = /\.(cjs|node|wasm|txt)$/;
const SCRIPT_PATH = '/install/agent.sh';
const ARCHIVE_PATH = /^\/install\/nythronix-agent-([\w-]+)\.tar\.gz$/;
const FACTS_LINE = /^ *: 'The gateway writes .*$/m;

export interface Installer {
  route: HttpRoute;
  /** What an admin pastes on a machine. The script's options can be added to its end. */
  lineFor(token: string): Promise<string>;
  /** The version that is served, and each build's checksum. */
  describe(): Promise<AgentUpgrade>;
  gzipped(name: string): Promise<Buffer>;
}

type InstallerSettings = Pick<Settings, 'NYX_AGENT_DIST_DIR' | 'NYX_PUBLIC_URL' | 'NYX_PUBLIC_GRPC_ADDRESS'>;

/**
 * Serves the install script and the agent. The self-contained build is the bundle with the Node that the gateway itself
 * runs on, so there is one wherever the gateway runs, with nothing more to build or ship.
 */
export function createInstaller(settings: InstallerSettings, hasPrivateCertificate: boolean): Installer {
  const { NYX_AGENT_DIST_DIR: folder, NYX_PUBLIC_GRPC_ADDRESS: server } = settings;
  const { hostname, port } = new URL(settings.NYX_PUBLIC_URL);
  // curl would refuse the private CA. The same port answers plain HTTP, where checksums vouch for the files.
  const url = hasPrivateCertificate ? `http://${hostname}:${port || 443}` : settings.NYX_PUBLIC_URL;
  const bundle = async (): Promise<Record<string, string>> => {
    const names = (await readdir(folder)).filter((name) => PROGRAM_FILE.test(name)).toSorted();
    return Object.fromEntries(names.map((name) => [resolve(folder, name), name]));
  };
  const buildName = `linux-${machine()}`;
  const archives = new Map([['bundle', new AgentArchive(bundle)]]);
  if (isNodePortable())
    archives.set(buildName, new AgentArchive(async () => ({ [process.execPath]: 'node', ...(await bundle()) })));

  async function script(): Promise<string> {
    const facts = {
      URL: url,
      SERVER: server,
      BUILD_CPU: archives.has(buildName) ? machine() : '',
      BUILD_SHA256: await archives.get(buildName)?.checksum(),
      BUNDLE_SHA256: await archives.get('bundle')?.checksum(),
    };
    const lines = Object.entries(facts).map(([name, value = '']) => `  ${name}=${quoted(value)}`);
    return (await readFile(resolve(folder, 'install.sh'), 'utf8')).replace(FACTS_LINE, () => lines.join('\n'));
  }

  return {
    route: {
      prefix: '/install/',
      allowsPlainHttp: true,
      async handle({ method }, response, { pathname }) {
        if (method !== 'GET' && method !== 'HEAD') return answerText(response, 405, 'Only GET is served.');
        const archive = archives.get(ARCHIVE_PATH.exec(pathname)?.[1] ?? '');
        if (!archive && pathname !== SCRIPT_PATH) return answerText(response, 404, 'There is no such build.');
        const body = archive ? await archive.gzipped() : Buffer.from(await script());
        const type = archive ? 'application/gzip' : 'text/plain; charset=utf-8';
        response.writeHead(200, { 'content-type': type, 'content-length': body.length, 'cache-control': 'no-cache' });
        response.end(body);
      },
    },

    async describe() {
      const program = resolve(folder, 'nythronix-agent.cjs');
      const { stdout } = await promisify(execFile)(process.execPath, [program, '--version'], { env: {} });
      const builds = [...archives].map(async ([name, archive]) => ({ name, sha256: await archive.checksum() }));
      return { version: stdout.trim(), builds: await Promise.all(builds) };
    },

    async gzipped(name) {
      const archive = archives.get(name);
      if (!archive) throw notFound('upgrade.no_build', { name });
      return archive.gzipped();
    },

    async lineFor(token) {
      const address = quoted(url + SCRIPT_PATH);
      const bash = `NYX_ENROL_TOKEN=${token} bash`;
      const { protocol, host } = new URL(url);
      if (protocol === 'https:' || isLoopback(host)) return `curl -fsSL ${address} | ${bash} -s --`;
      // Anyone on the way can change plain HTTP. So the line vouches for the script, and the script for the download.
      const check = `echo "${hash('sha256', await script())}  $f" | sha256sum -c`;
      return `f=$(mktemp) && curl -fsSLo "$f" ${address} && ${check} && ${bash} "$f"`;
    },
  };
}

/** A distribution's own Node is a stub around shared libraries that another machine lacks. */
function isNodePortable(): boolean {
  const isShared = ([name, value]: [string, unknown]): boolean => name.startsWith('node_shared') && value === true;
  return process.platform === 'linux' && !Object.entries(process.config.variables).some(isShared);
}

function quoted(word: string): string {
  return /^[\w:/.-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
