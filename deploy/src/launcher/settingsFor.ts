import { resolve } from 'node:path';
import { CONTROL_PLANE, type ControlPlaneName, type Environment } from '../mesh/processSpecs.ts';
import type { Settings } from '../settings.ts';

type Child = ControlPlaneName | 'supervisor' | 'agent';

const METRICS_ORDER: Child[] = [...CONTROL_PLANE, 'supervisor'];

/** The launcher decides these, or they belong to other programs that share the user's shell. */
const NEVER_PASSED =
  /^NYX_(LISTEN|METRICS_LISTEN|MESH_SECRET|SUPERVISOR_TOKEN|MYSQL_URL|REDIS_URL|(CHAT|APPROVAL|EXEC|MEMORY|AUDIT)_ADDRESS|SERVER|CA_FILE|PLAINTEXT|CONFIG|TOKEN|WORKER_TOKEN|ENROL_TOKEN|AGENT_DIR|AGENT_NAME|PORT|GRPC_PORT)(_FILE)?$/;
const FOR_SUPERVISOR_ALONE = /^(LITELLM_|NYX_(LLM|SKILLS|MCP)_|DOCKER_|KUBECONFIG$)/;
const PROXY = /^(HTTPS?|NO)_PROXY$/i;
/** For workers, single sign-on and notifiers. */
const CALLS_OUTSIDE: Child[] = ['supervisor', 'gateway', 'svc-chat'];
const FOR_GATEWAY_ALONE = /^NYX_(OIDC|TLS)_/;
const FOR_AGENT = /^NYX_(LOG_LEVEL|PROTECTED_PATHS|READS_ONLY)$/;
const NAMES_KEY_FILE = /^(NYX|LITELLM)_\w+(?<!_CA|_CERT)_FILE$/;

function isPassed(name: string, child: Child): boolean {
  if (child === 'agent') return FOR_AGENT.test(name);
  if (PROXY.test(name)) return CALLS_OUTSIDE.includes(child);
  if (FOR_SUPERVISOR_ALONE.test(name)) return child === 'supervisor';
  if (FOR_GATEWAY_ALONE.test(name)) return child === 'gateway';
  return name.startsWith('NYX_') && !NEVER_PASSED.test(name);
}

/** A file that a setting takes keys from is a secret, whatever it is called. */
function withKeyFilesProtected(env: Environment): Environment {
  const keyFiles = Object.entries(env).flatMap(([name, path]) =>
    path && NAMES_KEY_FILE.test(name) ? resolve(path) : [],
  );
  return { ...env, NYX_PROTECTED_PATHS: [env.NYX_PROTECTED_PATHS, ...keyFiles].filter(Boolean).join(':') };
}

/** The user's own settings that reach one child. */
export function settingsFor(child: Child, settings: Pick<Settings, 'NYX_METRICS_PORT'>, env: Environment): Environment {
  const given = Object.entries(withKeyFilesProtected(env));
  const passed = Object.fromEntries(given.filter(([name, value]) => value && isPassed(name, child)));
  if (!settings.NYX_METRICS_PORT || !METRICS_ORDER.includes(child)) return passed;
  return { ...passed, NYX_METRICS_LISTEN: `127.0.0.1:${settings.NYX_METRICS_PORT + METRICS_ORDER.indexOf(child)}` };
}
