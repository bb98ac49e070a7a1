import { refused } from '@nythronix/kit/common/errors';
import type { Logger } from '@nythronix/kit/client/log';
import type { Platform } from '@nythronix/kit/service/platform';
import { claimExecution, findExecutions, type StoredExecution } from '../../store/executions.ts';
import type { StoredMachine } from '../../store/machines.ts';
import { findOnReplica } from '../../store/openExecutions.ts';
import type { End, Endings } from '../executions/endings.ts';
import type { Progress } from '../executions/progress.ts';
import { awayLimitMs, type Patience, resultDueTime } from '../patience.ts';
import { singleFlight } from '../singleFlight.ts';
import type { Link } from './link.ts';
import type { Links } from './links.ts';
import { LiveRelay } from './liveRelay.ts';
import type { Replica } from './replica.ts';

const WORK_TOPIC = 'work for machines';

interface Dependencies {
  platform: Platform;
  replica: Replica;
  links: Links;
  endings: Endings;
  progress: Progress;
  patience: Patience;
  log: Logger;
}

export function neverStarted(machineName: string): End {
  return {
    refusal: refused('machine.offline', `${machineName} went offline before the command reached it. Nothing ran.`),
  };
}

/**
 * Gets committed executions and cancels to their agents. MySQL is the queue: the replica that holds a link
 * takes what is there for it, at a hint and every second, so nothing depends on the one that committed it.
 */
export class Deliveries {
  private readonly dependencies: Dependencies;
  private readonly linksWithWork = new Set<Link>();

  constructor(dependencies: Dependencies) {
    this.dependencies = dependencies;
    dependencies.platform.wakeups.listen(WORK_TOPIC, (machineIds) => {
      if (machineIds?.split(' ').some((id) => dependencies.links.of(id)) ?? true) this.catchUpSoon();
    });
  }

  /** Not empty if this replica holds the machine's link, so that a dispatch can be claimed as it is committed. */
  localInstanceId({ id, linkNumber }: StoredMachine): string {
    const link = this.dependencies.links.of(id);
    return link?.number === linkNumber ? link.instanceId : '';
  }

  send(executions: StoredExecution[]): void {
    const elsewhere: string[] = [];
    for (const execution of executions) {
      const { machineId } = execution.record;
      const link = this.dependencies.links.of(machineId);
      if (link?.instanceId === execution.instanceId) this.start(link, execution);
      else elsewhere.push(machineId);
    }
    if (elsewhere.length > 0) this.hint(elsewhere);
  }

  hint(machineIds: string[]): void {
    this.dependencies.platform.wakeups.publish(WORK_TOPIC, machineIds.join(' '));
  }

  release(link: Link, executionId: string): void {
    link.delivered.get(executionId)?.relay?.stop();
    link.delivered.delete(executionId);
    if (link.delivered.size === 0) this.linksWithWork.delete(link);
  }

  catchUpSoon(): void {
    this.catchUp().catch((err: unknown) => this.dependencies.log.debug({ err }, 'deliveries will be made later'));
  }

  readonly catchUp = singleFlight(async () => {
    const { platform, replica, links } = this.dependencies;
    const { manager } = platform.database;
    const remembered = [...this.linksWithWork].flatMap((link) =>
      [...link.delivered.keys()].map((id) => ({ link, id })),
    );
    const due = (await findOnReplica(manager, replica.id)).flatMap(({ machineId, linkNumber, ...work }) => {
      const link = links.of(machineId);
      return link?.number === linkNumber ? [{ ...work, link }] : [];
    });
    const dueLinks = new Map(due.map(({ id, link }) => [id, link]));
    for (const { link, id } of remembered) if (dueLinks.get(id) !== link) this.release(link, id);

    const newIds = due.filter(({ id, link }) => !link.delivered.has(id)).map(({ id }) => id);
    const unsent = await findExecutions(manager, newIds);
    await Promise.all(unsent.map((execution) => this.offer(dueLinks.get(execution.id)!, execution)));

    for (const { id, link, cancelRequested } of due) {
      const delivered = link.delivered.get(id);
      if (!cancelRequested || !delivered || delivered.isCancelSent) continue;
      delivered.isCancelSent = true;
      link.send({ cancelExecutionId: id });
    }
  });

  /** A Start goes to one start of the agent only, which never runs an id twice. So sending it again is safe. */
  private async offer(link: Link, execution: StoredExecution): Promise<void> {
    const { platform, patience } = this.dependencies;
    const { id, start, instanceId, record } = execution;
    if (link.knownIds.includes(id) || !start) return this.remember(link, execution);

    if (instanceId === '') {
      if (execution.dueTime < new Date()) return this.giveUp(execution, neverStarted(record.machineName));
      const claim = { instanceId: link.instanceId, dueTime: resultDueTime(start, patience) };
      if (await claimExecution(platform.database.manager, id, claim)) this.start(link, execution);
    } else if (instanceId !== link.instanceId) {
      await this.giveUp(execution, {
        lost: `The agent on ${record.machineName} restarted, and has no record of the command.`,
      });
    } else if (execution.cancelRequested) {
      this.remember(link, execution);
    } else if (!link.delivered.has(id)) {
      const claimedAtMs = execution.dueTime.getTime() - start.timeoutSecs * 1000 - awayLimitMs(start, patience);
      if (Date.now() - claimedAtMs < patience.reconnectMs) this.start(link, execution);
      else await this.giveUp(execution, neverStarted(record.machineName));
    }
  }

  private async giveUp(execution: StoredExecution, end: End): Promise<void> {
    await this.dependencies.endings.end(execution, ({ record, instanceId }) =>
      record.state === 'EXECUTION_STATE_RUNNING' && instanceId === execution.instanceId ? end : undefined,
    );
  }

  private start(link: Link, execution: StoredExecution): void {
    if (!execution.start || link.delivered.has(execution.id)) return;
    this.remember(link, execution, true);
    link.send({ start: execution.start });
  }

  private remember(link: Link, execution: StoredExecution, isStartedHere = false): void {
    if (link.delivered.has(execution.id)) return;
    const relay = execution.start?.liveOutput ? new LiveRelay(execution, this.dependencies.progress) : undefined;
    link.delivered.set(execution.id, { started: isStartedHere ? execution : undefined, isCancelSent: false, relay });
    this.linksWithWork.add(link);
  }
}
