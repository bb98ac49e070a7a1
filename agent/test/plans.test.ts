import { existsSync, readFileSync } from 'node:fs';
import { eventually } from '@nythronix/e2e/eventually';
import { shiftedClock } from '@nythronix/e2e/shiftedClock';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { MachinePlan } from '@nythronix/proto/exec';
import { expect } from 'chai';
import { endSessions } from '../src/system/endSessions.ts';
import { connectedAgent } from './support/agentProcess.ts';

describe('a plan whose machine goes down', () => {
  /** Runs three steps, of which the last fails, and cuts the power during the part that is named. */
  async function reboot(heldAt: string, minutesAway: number) {
    const clock = shiftedClock();
    const { server, agent } = await connectedAgent({ env: clock.env });
    const T = temporaryFolder();
    const part = (name: string) =>
      `echo ${name} >> ${T}/log; ${name === heldAt ? `echo $PPID > ${T}/pids; exec sleep 60` : name !== 'c'}`;
    const steps = ['a', 'b', 'c'].map((name) => ({ command: part(name), undo: part(`un${name}`) }));
    const id = server.begin('', { approved: true, plan: MachinePlan.create({ steps, apply: part('apply') }) });
    const [, supervisor] = await eventually(
      () => (existsSync(`${T}/pids`) && /(\d+)\n/.exec(readFileSync(`${T}/pids`, 'utf8'))) || false,
    );
    await agent.end('SIGKILL');
    process.kill(Number(supervisor), 'SIGKILL');
    await endSessions([Number(supervisor)]);
    clock.set(minutesAway * 60_000);
    await agent.start();
    const result = await server.resultOf(id);
    return { ...result, log: readFileSync(`${T}/log`, 'utf8').trim().split('\n').join(' ') };
  }

  it('undoes the steps before the one whose end is lost', async () => {
    expect(await reboot('b', 0)).to.include({ log: 'a b una apply', exitUnknown: true, cause: 'agent.restarted' });
  });

  it('does not start an interrupted undo again, and finishes the way back', async () => {
    const { log, steps } = await reboot('unb', 0);
    expect(log).to.equal('a b c unb una apply');
    expect(steps[3]).to.include({ kind: 'STEP_KIND_UNDO', step: 2, passed: false, exitCode: -1 });
  });

  it('goes no further over an hour later', async () => {
    expect(await reboot('b', 65)).to.include({ log: 'a b', cause: 'plan.overdue' });
  });
});
