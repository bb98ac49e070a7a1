import { fillCommand, type Freedom } from '@nythronix/policy/shell/fillCommand';
import { Plan } from '@nythronix/proto/approval';
import { type ParameterType, type Runbook, RunbookParameter } from '@nythronix/proto/exec';
import { invalid, phraseOf } from '../errors.ts';
import { phrase } from '../phrase.ts';
import { PLAN_FIELDS, readPlan, type TextKind } from './planFile.ts';
import { Field } from './yamlFields.ts';

const MAX_PARAMETERS = 20;
const MAX_CHOICES = 100;
const MAX_PLACEHOLDERS = 100;
const MAX_VALUE_BYTES = 1024;
/** No valid shell starts so, and it leaves Go's and Jinja's templates alone. */
const PLACEHOLDER = /\$\{\{([^{}]{0,100})\}\}/;

const TYPES = {
  name: { freedom: 'name', pattern: /^[\p{L}\p{N}][\p{L}\p{N}_.@:+-]*$/u, example: 'a' },
  number: { freedom: 'fixed', pattern: /^(0|[1-9]\d{0,14})$/, example: '1' },
  path: { freedom: 'path', pattern: /^(?!.*\/\.\.(\/|$))\//, example: `/a b'"$(c)*` },
  choice: { freedom: 'fixed', pattern: /./, example: '' },
  text: { freedom: 'any', pattern: /./, example: `a b'"$(c)*` },
} satisfies Record<string, { freedom: Freedom; pattern: RegExp; example: string }>;
type TypeName = keyof typeof TYPES;

const typeOf = ({ type }: RunbookParameter): TypeName => type.replace('PARAMETER_TYPE_', '').toLowerCase() as TypeName;

type Values = Map<string, { parameter: RunbookParameter; value: string }>;

/** Reads a runbook's file: a plan's, with a description and parameters. Each placeholder is tried where it stands. */
export function parseRunbookFile(file: string): Pick<Runbook, 'description' | 'parameters' | 'plan'> {
  const fields = Field.parse(file).fields('description', 'parameters', ...PLAN_FIELDS);
  const declared = fields.parameters.entries('service: {type: name}');
  if (declared.length > MAX_PARAMETERS) {
    throw fields.parameters.error(phrase('plan_file.too_many', { field: 'parameters', limit: MAX_PARAMETERS }));
  }
  const parameters = declared.map(readParameter);
  const examples: Values = new Map(
    parameters.map((parameter) => [
      parameter.name,
      { parameter, value: parameter.choices[0] ?? TYPES[typeOf(parameter)].example },
    ]),
  );
  const used: string[] = [];
  const plan = readPlan(fields, (text, kind, field) => {
    used.push(...split(text).names);
    if (used.length > MAX_PLACEHOLDERS)
      throw field.error(phrase('plan_file.placeholders', { limit: MAX_PLACEHOLDERS }));
    return onLineOf(field, () => fillText(text, kind, examples));
  });
  const unused = declared.find(({ name }) => !used.includes(name.toLowerCase()));
  if (unused) throw unused.error(phrase('plan_file.unused', { name: unused.name }));
  return { description: fields.description.text(MAX_VALUE_BYTES).trim(), parameters, plan };
}

function onLineOf<Result>(field: Field, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw field.error(phraseOf(error));
  }
}

function readParameter(field: Field): RunbookParameter {
  const name = field.name.toLowerCase();
  if (!/^[a-z][a-z\d_]{0,31}$/.test(name)) throw field.error(phrase('plan_file.parameter_name'));
  const given = field.fields('type', 'description', 'choices', 'default');
  const choices = given.choices.items(MAX_CHOICES).map((choice) => choice.text(MAX_VALUE_BYTES).trim());
  const type = given.type.text().trim().toLowerCase() || (choices.length > 0 ? 'choice' : 'name');
  if (!Object.hasOwn(TYPES, type) || (type === 'choice') !== choices.length > 0) {
    throw given.type.error(phrase('plan_file.parameter_type', { types: Object.keys(TYPES).join(', ') }));
  }
  const parameter = RunbookParameter.create({
    name,
    type: `PARAMETER_TYPE_${type.toUpperCase()}` as ParameterType,
    description: given.description.text(MAX_VALUE_BYTES).trim(),
    choices,
    defaultValue: given.default.text(MAX_VALUE_BYTES).trim(),
  });
  for (const choice of choices) onLineOf(given.choices, () => checkValue(parameter, choice));
  if (parameter.defaultValue) onLineOf(given.default, () => checkValue(parameter, parameter.defaultValue));
  return parameter;
}

function checkValue(parameter: RunbookParameter, value: string): void {
  const { name, choices } = parameter;
  const type = typeOf(parameter);
  if (value === '') throw invalid('runbook.invalid_value/missing', { name });
  if (/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/u.test(value)) throw invalid('runbook.invalid_value/text', { name });
  if (value.startsWith('-')) throw invalid('runbook.invalid_value/dash', { name });
  if (type === 'choice') {
    if (!choices.includes(value)) throw invalid('runbook.invalid_value/choice', { name, choices: choices.join(', ') });
  } else if (!TYPES[type].pattern.test(value)) throw invalid(`runbook.invalid_value/${type}`, { name });
}

/** The plan that a run asks for, and the value that each parameter took. */
export function fillRunbook(
  { parameters, plan: template }: Pick<Runbook, 'parameters' | 'plan'>,
  given: Record<string, string>,
): { plan: Plan; values: Record<string, string> } {
  const typed = new Map(Object.entries(given).map(([name, value]) => [name.trim().toLowerCase(), value.trim()]));
  const unknown = [...typed.keys()].find((name) => !parameters.some((parameter) => parameter.name === name));
  if (unknown !== undefined) throw invalid('runbook.invalid_value/unknown', { name: unknown });
  const values: Values = new Map();
  for (const parameter of parameters) {
    // An empty value is most often a script's unset variable, so it does not stand for the default.
    const value = typed.get(parameter.name) ?? parameter.defaultValue;
    checkValue(parameter, value);
    values.set(parameter.name, { parameter, value });
  }

  const [command, path, content] = (['command', 'path', 'content'] as const).map(
    (kind) => (text: string) => fillText(text, kind, values),
  ) as [Fill, Fill, Fill];
  const { steps, apply, check, checkSecs } = Plan.create(template);
  const plan = Plan.create({
    steps: steps.map(({ run, undo, edit, create }) => ({
      run: command(run),
      undo: command(undo),
      edit: edit && { ...edit, path: path(edit.path), oldText: content(edit.oldText), newText: content(edit.newText) },
      create: create && { ...create, path: path(create.path), content: content(create.content) },
    })),
    apply: command(apply),
    check: command(check),
    checkSecs,
  });
  return { plan, values: Object.fromEntries([...values].map(([name, { value }]) => [name, value])) };
}

type Fill = (text: string) => string;

function split(text: string): { texts: string[]; names: string[] } {
  const pieces = text.split(PLACEHOLDER);
  return {
    texts: pieces.filter((_, at) => at % 2 === 0),
    names: pieces.filter((_, at) => at % 2 === 1).map((name) => name.trim().toLowerCase()),
  };
}

function fillText(text: string, kind: TextKind, values: Values): string {
  const { texts, names } = split(text);
  const gaps = names.map((name) => {
    const found = values.get(name);
    if (!found) throw invalid('runbook.invalid_value', phrase('plan_file.undeclared', { name }));
    const { freedom } = TYPES[typeOf(found.parameter)];
    if (kind === 'path' && freedom === 'any') {
      throw invalid('runbook.invalid_value', phrase('plan_file.text_in_path', { name }));
    }
    return { value: found.value, freedom };
  });
  if (kind !== 'command') return texts.map((piece, at) => piece + (gaps[at]?.value ?? '')).join('');
  const filled = fillCommand(texts, gaps);
  if ('command' in filled) return filled.command;
  const key = filled.problem === 'as_code' ? 'plan_file.as_code' : 'plan_file.not_a_word';
  throw invalid('runbook.invalid_value', phrase(key, { name: names[filled.gap] ?? '' }));
}
