import { modelApiSchema, type ModelOptions, modelOptionsSchema } from '@nythronix/kit/client/modelOptions';
import { clientSettings, SettingsError, textSetting } from '@nythronix/kit/client/settings';
import { z } from 'zod';

const count = z.coerce.number().int().positive();

export type { ModelOptions };

const texts = z.record(z.string(), z.string()).default({});
const gating = { read_tools: z.array(z.string()).default([]), timeout_secs: count.default(60) };
export const skillServerSchema = z.union(
  [
    z.object({ command: z.string(), args: z.array(z.string()).default([]), env: texts, ...gating }),
    z.object({ url: z.url({ protocol: /^https?$/ }), headers: texts, ...gating }),
  ],
  { error: 'its entry must be {command, args, env} or {url, headers}, with read_tools as a list of names' },
);
/** `type` is what other MCP clients write beside `command` or `url`. */
export const SKILL_SERVER_KEYS = [
  'type',
  ...new Set(skillServerSchema.options.flatMap(({ shape }) => Object.keys(shape))),
];
export type SkillServerSettings = z.infer<typeof skillServerSchema>;

/** The parser's own message would quote the text, which can hold a credential. */
const jsonSetting = textSetting.default('{}').transform((text, context): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    context.addIssue('it must be JSON');
    return z.NEVER;
  }
});

export const settingsSchema = clientSettings.extend({
  NYX_WORKER_TOKEN: textSetting.describe("The worker's credential, which the supervisor gives it."),
  LITELLM_BASE_URL: textSetting.optional().describe('An OpenAI-compatible endpoint, usually ending in /v1.'),
  LITELLM_API_KEY: textSetting.optional().describe("The endpoint's key, if it wants one."),
  LITELLM_MODEL: textSetting.optional().describe('The name of the model.'),
  NYX_LLM_API: modelApiSchema.optional().describe('chat or responses. Unset, the worker chooses. See workers.md.'),
  // Checked apart, so that a worker with a faulty profile stays up to say so.
  NYX_LLM_OPTIONS: textSetting
    .default('{}')
    .describe("The profile's other keys, such as context_tokens, as a JSON object. See workers.md."),
  NYX_LLM_PROBLEM: textSetting.optional().describe('Why the supervisor gave it no model, to be said in channels.'),
  // Each entry is checked when it is used, so that a faulty one costs only its own tools.
  NYX_MCP_SERVERS: jsonSetting
    .pipe(z.record(z.string(), z.unknown()))
    .describe("The organization's MCP servers by name, as a JSON object. See skills.md."),
});
export type Settings = z.infer<typeof settingsSchema>;

/** Throws a SettingsError that is fit to be said in a channel. */
export function modelOptionsOf({ NYX_LLM_OPTIONS, NYX_LLM_API }: Settings): ModelOptions {
  const { data, error } = jsonSetting.pipe(modelOptionsSchema).safeParse(NYX_LLM_OPTIONS);
  if (!error) return { ...data, api: NYX_LLM_API ?? data.api };
  const causes = error.issues.map(({ path, message }) => `${path.join('.') || 'NYX_LLM_OPTIONS'}: ${message}`);
  throw new SettingsError(`The LLM profile is invalid (${causes.join('; ')}).`);
}
