import type { Logger } from '@nythronix/kit/client/log';
import type { Platform } from '@nythronix/kit/service/platform';
import { ApprovalInternalServiceDefinition } from '@nythronix/proto/approval';
import { ChatInternalServiceDefinition } from '@nythronix/proto/chat';
import type { Database } from '@nythronix/kit/service/store/database';
import { Askers } from './askers.ts';
import { CardRequests } from './cardRequests.ts';
import { ChannelRuns } from './channelRuns.ts';
import { Cancellations } from './executions/cancellations.ts';
import { Commands } from './executions/commands.ts';
import { Endings } from './executions/endings.ts';
import { Gate } from './executions/gate.ts';
import { History } from './executions/history.ts';
import { Progress } from './executions/progress.ts';
import { SkillCalls } from './executions/skillCalls.ts';
import { FleetDriver } from './fleets/fleetDriver.ts';
import { FleetReads } from './fleets/fleetReads.ts';
import { RolloutControls } from './fleets/rolloutControls.ts';
import { Rollouts } from './fleets/rollouts.ts';
import { Conversations } from './links/conversations.ts';
import { Deliveries } from './links/deliveries.ts';
import { Links } from './links/links.ts';
import { Replica } from './links/replica.ts';
import { Machines } from './machines/machines.ts';
import type { Patience } from './patience.ts';
import { SelfStarts } from './selfStarts.ts';

export interface Domain {
  database: Database;
  askers: Askers;
  machines: Machines;
  replica: Replica;
  links: Links;
  deliveries: Deliveries;
  conversations: Conversations;
  progress: Progress;
  endings: Endings;
  commands: Commands;
  skillCalls: SkillCalls;
  cancellations: Cancellations;
  history: History;
  cardRequests: CardRequests;
  channelRuns: ChannelRuns;
  selfStarts: SelfStarts;
  fleetReads: FleetReads;
  rollouts: Rollouts;
  rolloutControls: RolloutControls;
  fleetDriver: FleetDriver;
}

export function createDomain(platform: Platform, patience: Patience, log: Logger): Domain {
  const { database, mesh } = platform;
  const { manager } = database;
  const approvals = mesh.client(ApprovalInternalServiceDefinition);
  const chat = mesh.client(ChatInternalServiceDefinition);
  const askers = new Askers(mesh);
  const progress = new Progress(platform);
  const endings = new Endings(database, progress);
  const replica = new Replica(database);
  const links = new Links(platform, replica, log);
  const deliveries = new Deliveries({ platform, replica, links, endings, progress, patience, log });
  const gate = new Gate({ database, approvals, askers, deliveries, endings, patience });
  const cancellations = new Cancellations({ manager, askers, endings, deliveries, log });
  const commands = new Commands({ database, gate, deliveries, cancellations, patience });
  const cardRequests = new CardRequests(manager, approvals);
  const selfStarts = new SelfStarts({ manager, approvals, gate, commands, patience });
  const fleetReads = new FleetReads({ platform, gate, deliveries, cancellations });
  const rollouts = new Rollouts(database, selfStarts);
  const fleetDriver = new FleetDriver(database, fleetReads, rollouts, log);
  progress.onEnd((execution) => fleetDriver.executionEnded(execution));

  return {
    database,
    askers,
    machines: new Machines(database),
    replica,
    links,
    deliveries,
    conversations: new Conversations(links, deliveries, endings),
    progress,
    endings,
    commands,
    skillCalls: new SkillCalls({ database, askers, gate, commands, endings, patience }),
    cancellations,
    history: new History(manager, askers),
    cardRequests,
    channelRuns: new ChannelRuns({ manager, chat, commands, fleetReads, cardRequests }),
    selfStarts,
    fleetReads,
    rollouts,
    rolloutControls: new RolloutControls({ platform, askers, rollouts, cardRequests }),
    fleetDriver,
  };
}
