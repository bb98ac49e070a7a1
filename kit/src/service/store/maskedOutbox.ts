import * as approval from '@nythronix/proto/approval';
import * as audit from '@nythronix/proto/audit';
import * as chat from '@nythronix/proto/chat';
import * as exec from '@nythronix/proto/exec';
import * as memory from '@nythronix/proto/memory';
import { type Codec, type MaskedTable, message } from './maskedTables.ts';

interface Definition {
  fullName: string;
  methods: Record<string, { name: string; requestType: Codec<unknown> }>;
}

const requestTypes = new Map<unknown, Codec<unknown>>(
  [approval, audit, chat, exec, memory]
    .flatMap((area) => Object.entries<unknown>(area))
    .filter(([name]) => name.endsWith('ServiceDefinition'))
    .flatMap(([, definition]) => {
      const { fullName, methods } = definition as Definition;
      return Object.values(methods).map(({ name, requestType }) => [`/${fullName}/${name}`, requestType] as const);
    }),
);

/** Any service's outbox. A payload is the request of the RPC that its row names. */
export const MASKED_OUTBOX: MaskedTable = {
  columns: {
    payload(stored, masking, row) {
      const requestType = requestTypes.get(row['method']);
      return requestType ? message(requestType)(stored, masking, row) : stored;
    },
  },
  exempt: { method: "An RPC's path." },
  rowsAtOnce: 100,
};
