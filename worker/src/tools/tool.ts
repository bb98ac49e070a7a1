import { invalid } from '@nythronix/kit/common/errors';
import type { ChatCompletionFunctionTool } from 'openai/resources';
import { z } from 'zod';
import type { Caller, ControlPlane } from '../controlPlane.ts';

export const MAX_RESULT_BYTES = 16_384;

export interface ToolContext {
  plane: ControlPlane;
  caller: Caller;
  taskId: string;
  /** The card that an earlier process posted for this call. */
  approvalId?: string;
  /** The model has made this very call before, and seen its result. */
  isRepeat: boolean;
  /** An earlier call of the same reply had a card that was not approved, so this one must post none. */
  followsDeclinedCard: boolean;
  /** The same for this call in every process, so a replay does nothing twice. */
  requestId(purpose: string): string;
  noteCard(approvalId: string): Promise<void>;
}

export interface ToolResult {
  text: string;
  /** Stored in place of a text that only the model may see. */
  textToStore?: string;
  /** Its card was rejected, expired or withdrawn. */
  isDeclined?: boolean;
}

export interface Tool {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
  /** A NyxError that it throws goes to the model as the result. */
  run(input: Record<string, unknown>, context: ToolContext): Promise<ToolResult>;
}

export function defineTool<Schema extends z.ZodObject>(definition: {
  name: string;
  description: string;
  schema: Schema;
  run(input: z.infer<Schema>, context: ToolContext): Promise<ToolResult>;
}): Tool {
  const { name, description, schema } = definition;
  const { properties, required } = z.toJSONSchema(schema);
  return {
    name,
    description,
    parameters: { type: 'object', properties, required },
    async run(input, context) {
      // Models often write null for what they mean to leave out.
      const parsed = schema.safeParse(Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)));
      if (parsed.success) return definition.run(parsed.data, context);
      const faults = parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
      throw invalid('tool.invalid_arguments', `Wrong arguments for ${name}. ${faults.join('; ')}`);
    },
  };
}

export function specificationOf({ name, description, parameters }: Tool): ChatCompletionFunctionTool {
  return { type: 'function', function: { name, description, parameters } };
}
