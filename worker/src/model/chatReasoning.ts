import type { Fields } from './protocol.ts';

/** Streamed in pieces of text: DeepSeek's and vLLM's name, then Ollama's and OpenRouter's. */
const TEXT_FIELDS = ['reasoning_content', 'reasoning'];
/** Where LiteLLM and Gemini put signatures. */
const OBJECT_FIELDS = ['provider_specific_fields', 'extra_content'];

interface Block extends Fields {
  type?: string;
  signature?: string | null;
}

/** Adds what one fragment of a Chat Completions message or call holds of reasoning, in any provider's form. */
export function addReasoning(fields: Fields, fragment: Fields): void {
  for (const name of [...TEXT_FIELDS, ...OBJECT_FIELDS]) {
    const [known, piece] = [fields[name], fragment[name]];
    if (typeof piece === 'string') fields[name] = textOf(known) + piece;
    else if (piece) {
      // LiteLLM repeats each piece of a thought in here. Only the joined one may go back.
      const { thinking_blocks: _blocks, reasoning_content: _text, ...rest } = piece as Fields;
      if (Object.keys(rest).length > 0) fields[name] = { ...(known as object), ...rest };
    }
  }
  const addEach = (name: string, pieces: unknown, add: (blocks: Block[], piece: Block) => void): void => {
    if (Array.isArray(pieces)) for (const piece of pieces as Block[]) add((fields[name] ??= []) as Block[], piece);
  };
  addEach('thinking_blocks', fragment['thinking_blocks'], addThinkingBlock);
  addEach('reasoning_details', fragment['reasoning_details'], addDetail);
  addEach('reasoning_items', fragment['reasoning_items'], addItem);
  addEach('thinking_parts', thoughtsIn(fragment['content']), addThinkingPart);
}

/** Claude through LiteLLM: a block streams in pieces, and its signature ends it. */
function addThinkingBlock(blocks: Block[], piece: Block): void {
  const open = blocks.at(-1);
  if (open?.type !== 'thinking' || piece.type !== 'thinking' || open.signature) return void blocks.push({ ...piece });
  // Some versions of LiteLLM repeat the whole text beside the signature.
  const isRepeat = piece.signature && piece['thinking'] === open['thinking'];
  if (!isRepeat) open['thinking'] = textOf(open['thinking']) + textOf(piece['thinking']);
  open.signature = piece.signature;
}

/** OpenRouter: text and summaries stream in pieces that share an index, and encrypted entries come whole. */
function addDetail(details: Block[], piece: Block): void {
  const open = details.at(-1);
  const key = piece.type === 'reasoning.summary' ? 'summary' : 'text';
  const isSame = open && open.type === piece.type && open['index'] === piece['index'] && !open.signature;
  if (!isSame || piece.type === 'reasoning.encrypted') return void details.push({ ...piece });
  const given = Object.fromEntries(Object.entries(piece).filter(([, value]) => value !== null && value !== ''));
  Object.assign(open, given, { [key]: textOf(open[key]) + textOf(piece[key]) });
}

/** OpenAI through LiteLLM: items come whole, and a later copy replaces an earlier one. */
function addItem(items: Block[], item: Block): void {
  const index = items.findIndex(({ id }) => id !== undefined && id === item['id']);
  items[index < 0 ? items.length : index] = item;
}

/** Mistral: thoughts are parts of the content. */
function thoughtsIn(content: unknown): Block[] {
  return Array.isArray(content) ? (content as Block[]).filter(({ type }) => type === 'thinking') : [];
}

function addThinkingPart(parts: Block[], piece: Block): void {
  const joined = (part?: Block): string =>
    Array.isArray(part?.['thinking']) ? (part['thinking'] as Block[]).map(({ text }) => textOf(text)).join('') : '';
  parts[0] = { ...parts[0], ...piece, thinking: [{ type: 'text', text: joined(parts[0]) + joined(piece) }] };
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
