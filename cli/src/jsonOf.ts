export interface JsonCodec<Message> {
  toJSON(message: Message): unknown;
}

/** Protobuf's JSON spelling, with empty lists and maps written out, so that a script need not test for them. */
export function jsonOf<Message>(codec: JsonCodec<Message>, message: Message): unknown {
  return withEmpties(codec.toJSON(message), message);
}

function withEmpties(json: unknown, message: unknown): unknown {
  if (Array.isArray(message)) return message.map((item, index) => withEmpties((json as unknown[])[index], item));
  if (typeof message !== 'object' || !message || message instanceof Date || message instanceof Uint8Array) return json;
  const fields = (json ?? {}) as Record<string, unknown>;
  return Object.fromEntries(Object.entries(message).map(([name, value]) => [name, withEmpties(fields[name], value)]));
}
