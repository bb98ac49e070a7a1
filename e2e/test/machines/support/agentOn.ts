import { join } from 'node:path';
import { buildProduct } from '@nythronix/deploy/build/buildProduct';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { startStandIn } from '../../../../agent/test/support/agentProcess.ts';
import { ENROL_TOKEN } from '../../../../agent/test/support/standIn.ts';
import { TestHost } from './TestHost.ts';

export async function hostWithAgentFiles({ root, loans }: Parameters<typeof TestHost.start>[0] = {}) {
  await buildProduct({ web: false });
  return TestHost.start({
    root,
    loans: { '/srv/node': process.execPath, '/srv/agent': join(CHECKOUT, 'dist/agent'), ...loans },
  });
}

/** Starts an agent on the host, and gives the stand-in that commands it, and what the agent says of itself. */
export async function agentOn(host: TestHost, settings = {}, through = '') {
  const server = await startStandIn();
  const { port } = server;
  await host.forward(port, port);
  const env = { NYX_SERVER: `127.0.0.1:${port}`, NYX_AGENT_DIR: `/tmp/agent-${port}`, NYX_ENROL_TOKEN: ENROL_TOKEN };
  const { facts } = await server.nextHello(() =>
    host.output(`setsid ${through} /srv/node /srv/agent/nythronix-agent.cjs > /tmp/agent-${port}.log 2>&1 &`, {
      ...env,
      ...settings,
    }),
  );
  /** As if the organization had a wrong rule for it. */
  const force = (command: string, needs = '') =>
    server.read(command, { tuning: { readCommands: [needs ? `needs=${needs} ${command}` : command] } });
  return { server, facts, force };
}
