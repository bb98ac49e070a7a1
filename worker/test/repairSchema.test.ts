import { faultInTools, schemasIn } from '@nythronix/e2e/scriptedModelProvider';
import { expect } from 'chai';
import fc from 'fast-check';
import { repairSchema } from '../src/skills/repairSchema.ts';

const text = { type: 'string' };
const fieldOf = (field: unknown, rest = {}) =>
  repairSchema({ type: 'object', properties: { field }, ...rest }).properties.field;

describe("an MCP tool's schema", () => {
  it('stays as it is where every provider takes it', () => {
    const properties = {
      id: { type: 'integer', description: 'Which.', minimum: 1 },
      tags: { type: 'array', items: text },
    };
    const schema = { type: 'object', properties, required: ['id'] };
    expect(repairSchema(schema)).to.deep.equal(schema);
  });

  it('gets items for a bare array or a tuple', () => {
    expect(fieldOf({ type: 'array' }).items.anyOf).to.deep.include(text);
    expect(fieldOf({ type: 'array', prefixItems: [text] }).items).to.deep.equal(text);
  });

  it('becomes one object where it has several forms', () => {
    const form = (kind: string, key: string) => ({
      properties: { kind: { const: kind }, [key]: text },
      required: ['kind', key],
    });
    const kinds = ['a', 'b'].map((kind) => ({ ...text, enum: [kind] }));
    expect(repairSchema({ type: 'object', oneOf: [form('a', 'id'), form('b', 'name')] })).to.deep.equal({
      type: 'object',
      properties: { kind: { anyOf: kinds }, id: text, name: text },
      required: ['kind'],
    });
  });

  it('has its references written out, and a recursive one ended', () => {
    const $defs = { node: { type: 'object', properties: { next: { $ref: '#/$defs/node' } } } };
    expect(fieldOf({ allOf: [{ $ref: '#/$defs/node' }] }, { $defs })).to.deep.equal({
      type: 'object',
      properties: { next: { type: 'object', properties: {} } },
    });
  });

  it('says in words what some provider refuses as a keyword', () => {
    expect(fieldOf({ anyOf: [{ ...text, format: 'uri' }, { type: 'null' }] })).to.deep.equal({
      ...text,
      description: '(format: "uri")',
    });
    expect(fieldOf({ type: ['integer', 'null'], enum: [1, 2] })).to.deep.equal({
      type: 'integer',
      description: '(one of: [1,2])',
    });
  });

  it('comes out fit to send, whatever it holds', () => {
    const { schema } = fc.letrec((tie) => {
      const inner = fc.oneof({ maxDepth: 2 }, fc.constantFrom(true, null, 3, {}), tie('schema'));
      const list = fc.array(inner, { maxLength: 2 });
      const type = fc.constantFrom('array', 'object', 'string', 'null', 'int', ['array', 'string'], 7);
      const $ref = fc.constantFrom('#', '#/properties/a', '#/anyOf/0', '#/nowhere', 'other.json');
      const properties = fc.dictionary(fc.constantFrom('a', 'b'), inner);
      const keys = {
        type,
        $ref,
        properties,
        items: inner,
        anyOf: list,
        allOf: list,
        required: fc.constantFrom(['a', 'z'], true),
      };
      return { schema: fc.record(keys, { requiredKeys: [] }) };
    });
    const property = fc.property(schema, (given) => {
      const parameters = repairSchema(given);
      expect(faultInTools([{ name: 'tool', parameters }])).to.equal(undefined);
      expect(JSON.stringify(parameters)).not.to.match(/\$ref|allOf|"int"/);
      for (const { required = [], properties } of schemasIn(parameters)) {
        for (const name of required) expect(properties).to.have.property(name);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
