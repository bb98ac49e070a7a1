import { z } from 'zod';

/** A longer name may be a credential in the wrong place. */
const QUOTABLE_KEY = /^[\p{L}\w .$/-]{1,30}$/u;

const number = z.preprocess(
  (value) => (typeof value === 'string' ? Number(value) : value),
  z.number({ error: 'it must be a number' }),
);
const count = number.pipe(z.int().positive());
const seconds = number.pipe(z.number().positive().max(86_400));

export const modelApiSchema = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.enum(['chat', 'responses'], { error: 'it must be chat or responses' }));

const shape = {
  api: modelApiSchema.optional(),
  context_tokens: count.pipe(z.number().min(2048)).default(64_000),
  max_tokens: count.optional(),
  max_completion_tokens: count.optional(),
  temperature: number.optional(),
  stream: z.boolean().default(true),
  cache_marks: z.boolean().optional(),
  idle_timeout_secs: seconds.default(120),
  first_retry_secs: seconds.default(1),
  extra_body: z.record(z.string(), z.unknown()).default({}),
  task_max_steps: count.default(40),
  task_max_secs: count.default(1800),
  task_max_tokens: count.default(1_000_000),
};

export const MODEL_OPTION_KEYS = Object.keys(shape);

/** A model profile's keys, other than its endpoint, key and model. */
export const modelOptionsSchema = profileObject(z.object(shape), MODEL_OPTION_KEYS);
export type ModelOptions = z.infer<typeof modelOptionsSchema>;

/** An object that is written by hand: null and blank text mean unset, and a misspelt key is refused by name. */
export function profileObject<Schema extends z.ZodType>(schema: Schema, keys: string[]): z.ZodType<z.output<Schema>> {
  return z.preprocess((given, context) => {
    if (typeof given !== 'object' || given === null || Array.isArray(given)) return given;
    const problem = describeUnknownKeys(given, keys);
    if (problem) context.addIssue(problem);
    const isSet = (value: unknown): boolean => value !== null && !(typeof value === 'string' && value.trim() === '');
    return Object.fromEntries(Object.entries(given).filter(([, value]) => isSet(value)));
  }, schema);
}

export function describeUnknownKeys(given: object, keys: string[]): string | undefined {
  const unknown = Object.keys(given).filter((key) => !keys.includes(key));
  if (unknown.length === 0) return undefined;
  const names = unknown.map((key) => (QUOTABLE_KEY.test(key) ? `"${key}"` : 'with a long or odd name'));
  return `unknown key ${names.join(', ')}; the keys are ${keys.join(', ')}`;
}
