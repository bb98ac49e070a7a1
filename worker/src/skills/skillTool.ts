import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult, Tool as McpTool } from '@modelcontextprotocol/client';
import { headAndTail } from '@nythronix/kit/common/headAndTail';
import { digestOf } from '@nythronix/kit/client/ids';
import { SkillCall } from '@nythronix/proto/approval';
import { Execution } from '@nythronix/proto/exec';
import { isJsonObject } from '../model/isJsonObject.ts';
import { describeExecution } from '../tools/describeExecution.ts';
import { type Plan, throughGate } from '../tools/gate.ts';
import type { Tool, ToolContext, ToolResult } from '../tools/tool.ts';
import { repairSchema } from './repairSchema.ts';
import type { SkillServer } from './skillServer.ts';

const MAX_NAME_LENGTH = 64;
const MAX_DESCRIPTION_BYTES = 2048;
const MAX_OUTPUT_BYTES = 1_000_000;
/** Added to a tool that needs a card, and never passed on to the server. */
const REASON_FIELD = 'approval_reason';

/** An MCP tool as the model sees it. Each call is traced and audited by svc-exec, and gated unless it is a read. */
export function skillTool(server: SkillServer, { name, description = '', inputSchema }: McpTool): Tool {
  const isRead = server.isRead(name);
  const reasonProperty = { [REASON_FIELD]: { type: 'string', description: 'Why, for the person who approves it.' } };
  const { properties, required } = repairSchema(inputSchema);
  const serverKeys = new Map(Object.keys(properties).map((key) => [modelKeyOf(key), key]));
  return {
    name: modelNameOf(server.name, name),
    description: headAndTail(description, MAX_DESCRIPTION_BYTES) + (isRead ? '' : ' A person must approve each call.'),
    parameters: {
      type: 'object',
      properties: { ...renamed(properties, modelKeyOf), ...(isRead ? {} : reasonProperty) },
      required: required?.map(modelKeyOf),
    },
    async run({ [REASON_FIELD]: given, ...input }, context) {
      const argumentsJson = JSON.stringify(renamed(input, (key) => serverKeys.get(key) ?? key));
      const skillCall = { server: server.name, tool: name, argumentsJson };
      if (isRead && !context.approvalId) return describeExecution(await makeCall(server, skillCall, '', context));
      const reason = (typeof given === 'string' && given.trim()) || 'The worker gave no reason.';
      return callOnceApproved({ skillCall, reason }, () => server, context);
    },
  };
}

/** Models take fewer characters than MCP does; a digest keeps apart the names that had to change. */
export function modelNameOf(serverName: string, toolName: string): string {
  const name = `${serverName}__${toolName}`;
  if (/^[\w-]+$/.test(name) && name.length <= MAX_NAME_LENGTH && name.split('__').length === 2) return name;
  const suffix = `_${digestOf(serverName, toolName).slice(0, 8)}`;
  return name.replaceAll(/[^\w-]/g, '_').slice(0, MAX_NAME_LENGTH - suffix.length) + suffix;
}

/** Anthropic refuses an argument with a name such as `$filter` or `ids[]`. */
function modelKeyOf(key: string): string {
  if (/^[\w.-]{1,64}$/.test(key)) return key;
  return `${key.replaceAll(/[^\w.-]/g, '_').slice(0, 50)}_${digestOf(key).slice(0, 4)}`;
}

function renamed(object: object, keyOf: (key: string) => string): Record<string, unknown> {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [keyOf(key), value]));
}

/** The plan is not used if the call already has a card. */
export function callOnceApproved(
  plan: Plan,
  serverNamed: (name: string) => SkillServer,
  context: ToolContext,
): Promise<ToolResult> {
  return throughGate(
    {
      plan: () => plan,
      send: async ({ skillCall = SkillCall.create() }, token) =>
        describeExecution(await makeCall(serverNamed(skillCall.server), skillCall, token, context)),
    },
    context,
  );
}

async function makeCall(server: SkillServer, call: SkillCall, token: string, context: ToolContext): Promise<Execution> {
  const { plane, caller, taskId } = context;
  const request = { requestId: context.requestId('skill'), taskId, skillCall: call, token };
  const { execution = Execution.create(), repeatedRequest } = await caller.call(plane.exec.beginSkillCall, request);
  if (execution.state !== 'EXECUTION_STATE_RUNNING') return execution;

  // Whoever began this call may have made it, and only a read is safe to make again.
  const { isError: failed = false, output } =
    repeatedRequest && !server.isRead(call.tool)
      ? { isError: true, output: 'The worker was interrupted, so this call may or may not have had its effect.' }
      : await textOf(
          await server.call(call.tool, JSON.parse(call.argumentsJson) as Record<string, unknown>, caller.signal),
        );
  const finished = await caller.call(plane.exec.finishSkillCall, { executionId: execution.id, failed, output });
  return finished.execution ?? execution;
}

async function textOf({
  content,
  structuredContent,
  isError,
}: CallToolResult): Promise<{ isError?: boolean; output: string }> {
  const pieces = content.map((piece) => {
    if (piece.type === 'text') return piece.text;
    if (piece.type === 'resource' && 'text' in piece.resource) return piece.resource.text;
    return piece.type === 'resource_link' ? piece.uri : `[${piece.type} content, not shown]`;
  });
  const isRepeated = pieces.some((piece) => isJsonOf(structuredContent, piece));
  if (structuredContent !== undefined && !isRepeated) pieces.push(JSON.stringify(structuredContent));
  const output = pieces.join('\n');
  return { isError, output: headAndTail(await redacted(output), MAX_OUTPUT_BYTES) };
}

/** MCP asks a server to repeat its structured content as text, and many do. */
function isJsonOf(value: unknown, text: string): boolean {
  return isJsonObject(text) && isDeepStrictEqual(JSON.parse(text), value);
}

/** No agent stands between an MCP server and the channel, so the worker does its part. */
async function redacted(text: string): Promise<string> {
  const { Redactor } = await import('@nythronix/policy/redaction/redactor');
  const redactor = new Redactor();
  return Buffer.concat([redactor.push(Buffer.from(text)), redactor.end()]).toString();
}
