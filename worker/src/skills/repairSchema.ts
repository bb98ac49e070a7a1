type Schema = Record<string, unknown>;

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object'];
const BOUNDS = ['minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems'];
/** Some provider refuses each of these, or some of its values, so the model reads them in the description. */
const DESCRIBED = ['format', 'pattern', 'default', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'];
const ANY_VALUE = { anyOf: ['string', 'number', 'boolean', 'object'].map((type) => ({ type })) };
/** References can make a small schema endless. What lies past these limits keeps only its type. */
const MAX_DEPTH = 8;
const MAX_NODES = 1000;

export interface ObjectSchema extends Schema {
  type: 'object';
  properties: Record<string, Schema>;
  required?: string[];
}

/**
 * Rewrites an MCP tool's input schema in the part of JSON Schema that every provider takes. It may allow more than the
 * original did, which is safe: the server checks its own arguments.
 */
export function repairSchema(root: Schema): ObjectSchema {
  let nodes = 0;

  /** Follows `$ref`, and folds `allOf` in. `path` holds the references that led here. */
  function flattened(given: unknown, path: string[]): { schema: Schema; path: string[] } {
    const { $ref, allOf, ...own } = asSchema(given);
    if (++nodes > MAX_NODES) return { schema: { type: own['type'] }, path };
    const parts = listOf(allOf).map((part) => flattened(part, path));
    if (typeof $ref === 'string') {
      const target = lookUp(root, $ref);
      parts.push(path.includes($ref) ? { schema: { type: target['type'] }, path } : flattened(target, [...path, $ref]));
    }
    const schemas = [...parts.map(({ schema }) => schema), own];
    const required = schemas.flatMap((schema) => listOf(schema['required']));
    const properties = Object.assign({}, ...schemas.map((schema) => asSchema(schema['properties']))) as Schema;
    const schema = { ...(Object.assign({}, ...schemas) as Schema), properties, required };
    return { schema, path: [...new Set([...path, ...parts.flatMap((part) => part.path)])] };
  }

  function repaired(given: unknown, depth: number, outerPath: string[]): Schema {
    const { schema, path } = flattened(given, outerPath);
    const inner = (part: unknown): Schema => (depth < MAX_DEPTH ? repaired(part, depth + 1, path) : ANY_VALUE);
    const values = 'const' in schema ? [schema['const']] : listOf(schema['enum']).filter((value) => value !== null);
    const isTextChoice = values.length > 0 && values.every((value) => typeof value === 'string' && value);
    const description = describe(schema, isTextChoice ? [] : values);
    const types = typesOf(schema, values);

    const choices = choicesOf(schema).filter((choice) => asSchema(choice)['type'] !== 'null');
    if (types.length > 1)
      return { ...description, anyOf: types.map((type) => inner({ ...schema, type, description: '' })) };
    if (choices.length > 0 && !hasProperties(schema) && types[0] !== 'array') {
      const forms = choices.map((choice) => inner({ type: types[0], ...asSchema(choice) }));
      return { ...(forms.length === 1 ? forms[0] : { anyOf: forms }), ...description };
    }

    const [type] = types;
    if (!type) return { ...ANY_VALUE, ...description };
    const bounds = BOUNDS.filter((key) => typeof schema[key] === 'number').map((key) => [key, schema[key]] as const);
    const base = { type, ...description, ...Object.fromEntries(bounds), ...(isTextChoice && { enum: values }) };
    if (type === 'object') return { ...base, ...fieldsOf(schema, inner, path) };
    if (type !== 'array') return base;
    const tuple = schema['prefixItems'] ?? schema['items'];
    return { ...base, items: inner(Array.isArray(tuple) ? { anyOf: tuple } : tuple) };
  }

  /** An object that has several forms gets the properties of all, and requires what all require. */
  function fieldsOf(
    schema: Schema,
    repair: (part: unknown) => Schema,
    path: string[],
  ): Pick<ObjectSchema, 'properties'> {
    const forms = choicesOf(schema).map((choice) => flattened(choice, path).schema);
    const owners = [schema, ...forms].map((owner) => asSchema(owner['properties']));
    const names = [...new Set(owners.flatMap((owner) => Object.keys(owner)))];
    const entries = names.map((name) => {
      const versions = owners.filter((owner) => Object.hasOwn(owner, name)).map((owner) => owner[name]);
      const distinct = [...new Map(versions.map((version) => [JSON.stringify(version), version])).values()];
      return [name, repair(distinct.length === 1 ? distinct[0] : { anyOf: distinct })] as const;
    });
    const requires = (name: string) => (form: Schema) => listOf(form['required']).includes(name);
    const required = names.filter(
      (name) => requires(name)(schema) || (forms.length > 0 && forms.every(requires(name))),
    );
    return { properties: Object.fromEntries(entries), ...(required.length > 0 && { required }) };
  }

  const { schema, path } = flattened(root, ['#']);
  return { type: 'object', ...fieldsOf(schema, (part) => repaired(part, 1, path), path) };
}

function typesOf(schema: Schema, values: unknown[]): string[] {
  const stated = TYPES.filter((type) => [schema['type']].flat().includes(type));
  if (stated.length > 0) return stated;
  if (hasProperties(schema)) return ['object'];
  return schema['items'] ? ['array'] : TYPES.filter((type) => values.some((value) => typeof value === type));
}

function describe(schema: Schema, values: unknown[]): { description?: string } {
  const notes = DESCRIBED.filter((key) => (schema[key] ?? null) !== null).map(
    (key) => `${key}: ${JSON.stringify(schema[key])}`,
  );
  if (values.length > 0) notes.push(`one of: ${JSON.stringify(values)}`);
  const { type: valueType } = asSchema(schema['additionalProperties']);
  if (typeof valueType === 'string') notes.push(`any keys, with values of type ${valueType}`);
  const own = typeof schema['description'] === 'string' ? schema['description'] : '';
  const description = `${own} ${notes.length > 0 ? `(${notes.join('; ')})` : ''}`.trim();
  return description ? { description } : {};
}

/** A reference to another document is never fetched. */
function lookUp(root: Schema, reference: string): Schema {
  if (!reference.startsWith('#')) return {};
  const keys = reference.split('/').slice(1);
  return keys.reduce((schema, key) => asSchema(schema[key.replaceAll('~1', '/').replaceAll('~0', '~')]), root);
}

function choicesOf(schema: Schema): unknown[] {
  return [...listOf(schema['anyOf']), ...listOf(schema['oneOf'])];
}

function hasProperties(schema: Schema): boolean {
  return Object.keys(asSchema(schema['properties'])).length > 0;
}

function asSchema(value: unknown): Schema {
  return typeof value === 'object' && value !== null ? (value as Schema) : {};
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
