import { hasCode, invalid, notFound } from '@nythronix/kit/common/errors';
import { notice } from '@nythronix/kit/common/notice';
import { phrase } from '@nythronix/kit/common/phrase';
import type { MeshClient } from '@nythronix/kit/service/mesh';
import { validateRequest } from '@nythronix/kit/service/validateRequest';
import type { ChatInternalServiceDefinition } from '@nythronix/proto/chat';
import { Actor } from '@nythronix/proto/common';
import {
  ExecFleetRequest,
  ExecRequest,
  RequestApprovalRequest,
  type RunFromChannelRequest,
} from '@nythronix/proto/exec';
import type { Session } from '@nythronix/kit/service/store/session';
import { listMachines } from '../store/machines.ts';
import { type RequestContext, contextFor } from './requests/requestContext.ts';
import type { CardRequests } from './dispatch/cardRequests.ts';
import type { Commands } from './dispatch/commands.ts';
import { isFinal } from './dispatch/gate.ts';
import type { FleetReads } from './fleets/fleetReads.ts';

const NAMES_OFFERED = 5;
/** Before or after the target, it asks for a card even for a read. */
const ASK = /^(\s*(?:@\S*(?:\s+[^\s=]+=\S+)*\s+)?)--ask(?:\s+|$)/;

interface Dependencies {
  session: Session;
  chat: MeshClient<typeof ChatInternalServiceDefinition>;
  commands: Commands;
  fleetReads: FleetReads;
  cardRequests: CardRequests;
}

/** `/run [@machine | @selector] [--ask] command`. It never waits for the command, whose trace tells the rest. */
export class ChannelRuns {
  private readonly dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.dependencies = dependencies;
  }

  async run(organizationId: string, message: RunFromChannelRequest): Promise<void> {
    const { messageId, channelId, threadId, requester = Actor.create() } = message;
    try {
      await this.readOrAsk({ ...contextFor(organizationId, requester, channelId), threadId }, message);
    } catch (error) {
      if (!isFinal(error)) throw error;
      const said = notice('notice.run.refused', { message: error.phrase });
      said.notice.values = { code: error.code, message: error.message };
      const request = { requestId: `run ${messageId}`, channelId, threadId, ...said };
      await this.dependencies.chat.postNotice(request, { organizationId });
    }
  }

  private async readOrAsk(context: RequestContext, message: RunFromChannelRequest): Promise<void> {
    const { target, command } = splitRunText(message.text.replace(ASK, '$1'));
    const aim = /[=*]/.test(target) ? { selector: target } : { machine: target || (await this.soleMachineId(context)) };
    const reason = phrase('card.typed_run', { name: context.requester.name }).text;
    const request = RequestApprovalRequest.create({ ...aim, requestId: message.messageId, command, reason });
    validateRequest('.nythronix.exec.v1.RequestApprovalRequest', request);

    const needsCard =
      ASK.test(message.text) ||
      (await this.read(context, request, message).catch((error: unknown) => {
        if (hasCode(error, 'approval.required')) return true;
        throw error;
      }));
    if (needsCard) await this.dependencies.cardRequests.request(context, request, { selfStarting: true });
  }

  /** True if an earlier delivery of this message ran it as a read, and the agent said that it needs approval. */
  private async read(
    context: RequestContext,
    request: RequestApprovalRequest,
    runMessage: RunFromChannelRequest,
  ): Promise<boolean> {
    const { commands, fleetReads } = this.dependencies;
    const read = { ...request, reason: '' };
    if (request.selector) {
      const run = await fleetReads.start(context, ExecFleetRequest.create(read), runMessage);
      return !run.isOpen && (await fleetReads.approvalRefusal(run)) !== undefined;
    }
    const caller = { organizationId: context.organizationId, id: context.requester.id };
    const { execution } = await commands.submit(
      { caller, context, audience: 'channel', runMessage },
      ExecRequest.create(read),
    );
    return execution.record.errorCode === 'approval.required';
  }

  private async soleMachineId({ organizationId }: RequestContext): Promise<string> {
    const machines = await listMachines(this.dependencies.session, {
      organizationId,
      selectors: [],
      limit: NAMES_OFFERED + 1,
    });
    const [first, second] = machines;
    if (!first) throw notFound('machine.not_found/none_enrolled');
    if (!second) return first.id;
    const names = machines.map(({ name }, index) => (index < NAMES_OFFERED ? name : '…')).join(', ');
    throw invalid('machine.ambiguous', { first: first.name, names });
  }
}

/** People paste commands in backticks. Ones that enclose the whole text can hardly be meant for the shell. */
export function splitRunText(text: string): { target: string; command: string } {
  const [, target = '', rest = ''] = /^(?:@(\S*(?:(?<==\S*,)\s+[^\s=]+=\S+)*)\s*)?(.*)$/s.exec(text.trim()) ?? [];
  const command =
    (/^```(?:(?:bash|sh|shell)?\n)?(.*)```$/s.exec(rest) ?? /^`([^`]*)`$/.exec(rest))?.[1]?.trim() ?? rest;
  if (!command) throw invalid('request.invalid/empty_run');
  return { target: target.replace(/[:,]$/, ''), command };
}
