export interface WireTool {
  name: string;
  parameters?: Record<string, unknown>;
}

export interface WireMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string | null;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  [field: string]: unknown;
}

export interface RecordedRequest {
  /** The body exactly as it was sent. */
  raw: string;
  body: Record<string, unknown>;
  path: string;
  /** In the terms of Chat Completions, whatever the protocol. */
  messages: WireMessage[];
  tools: WireTool[];
  toolNames: string[];
  /** How many earlier replies came back with their reasoning whole. */
  reasoningCount: number;
  /** The content of the last message. */
  last: string;
  /** The contents of the `tool` messages, oldest first. */
  toolResults: string[];
  /** Whether the client hung up before the reply was whole. */
  abandoned: boolean;
}
