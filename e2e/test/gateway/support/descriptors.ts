import {
  createFileRegistry,
  type DescField,
  type DescMessage,
  fromBinary,
  fromJson,
  type JsonObject,
  ScalarType,
  toBinary,
} from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import type { NyxError } from '@nythronix/kit/common/errors';
import type { GatewayConnection } from '@nythronix/kit/client/gatewayClient';
import { methodContracts } from '@nythronix/proto/contracts';
import { descriptorSetBase64 } from '@nythronix/proto/descriptorSet';

const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, Buffer.from(descriptorSetBase64, 'base64')));

/** Every RPC of every service in proto/. */
export const RPCS = [...registry]
  .flatMap((type) => (type.kind === 'service' ? type.methods : []))
  .map((method) => {
    const path = `/${method.parent.typeName}/${method.name}`;
    return { ...methodContracts.get(path)!, method, path, name: `${method.parent.name}.${method.name}` };
  });
export type Rpc = (typeof RPCS)[number];

/** The way from a request to each field that holds text, the keys of maps included. */
export function textFieldsOf(message: DescMessage): DescField[][] {
  return message.fields.flatMap((field) => {
    if (field.fieldKind === 'map' || field.scalar === ScalarType.STRING) return [[field]];
    // A phrase holds phrases, whose fields are its own again.
    return field.message && field.message !== message
      ? textFieldsOf(field.message).map((path) => [field, ...path])
      : [];
  });
}

/** What has come of a call so far. */
export interface Outcome {
  /** A dotted code, `ok`, or `open`. */
  code: string;
  /** The bytes of every answer, and the error's message. */
  seen: string;
  ended: Promise<void>;
}

/** Calls any RPC, with requests in protobuf's JSON. A stream of requests stays open until the signal aborts. */
export function call(connection: GatewayConnection, rpc: Rpc, requests: JsonObject[], signal?: AbortSignal): Outcome {
  const { path, requestStream, responseStream, method } = rpc;
  const requestSerialize = (request: JsonObject) =>
    Buffer.from(toBinary(method.input, fromJson(method.input, request)));
  const responseDeserialize = (bytes: Buffer) => Buffer.from(bytes).toString('latin1');
  const unused = { requestDeserialize: () => ({}), responseSerialize: () => Buffer.alloc(0) };
  const definition = {
    send: { path, requestStream, responseStream, requestSerialize, responseDeserialize, ...unused },
  };
  const send = connection.client(definition).send as (
    request: unknown,
    options: object,
  ) => Promise<string> & AsyncIterable<string>;

  async function* inTurn() {
    yield* requests;
    await new Promise((resolve) => signal?.addEventListener('abort', resolve));
  }
  async function read(): Promise<void> {
    const answer = send(requestStream ? inTurn() : requests[0], { signal });
    for await (const bytes of responseStream ? answer : [await answer]) outcome.seen += bytes;
  }
  const outcome = { code: 'open', seen: '' } as Outcome;
  outcome.ended = read().then(
    () => void (outcome.code = 'ok'),
    (error: NyxError) =>
      void Object.assign(outcome, { code: error.code ?? error.message, seen: outcome.seen + error.message }),
  );
  return outcome;
}
