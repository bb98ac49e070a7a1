import type { Database } from '@nythronix/kit/service/store/database';
import { forbidden, invalid, requestIdReused } from '@nythronix/kit/common/errors';
import { requestKeyOf } from '@nythronix/kit/client/ids';
import { numericCursor, type Page, readPage } from '@nythronix/kit/service/paging';
import { actorOf, type Principal } from '@nythronix/kit/service/principal';
import { searchQuery } from '@nythronix/kit/service/searchTerms';
import type {
  ListMessagesRequest,
  Message,
  PostNoticeRequest,
  SearchMessagesRequest,
  SendMessageRequest,
} from '@nythronix/proto/chat';
import { ExecInternalServiceDefinition } from '@nythronix/proto/exec';
import { findByRequest, readRange, type SizedMessage } from '../../store/messages.ts';
import { searchMessages } from '../../store/searchMessages.ts';
import { inChannel, inChannelIfAny } from '../log/inChannel.ts';
import { channelCatalog, PRODUCT, requireActive } from '../log/lockedChannel.ts';
import { routeMessage } from '../tasks/routeMessage.ts';

/** Writing to a channel's log, and reading it. */
export class Messages {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  send(caller: Principal, { requestId, channel: reference, text }: SendMessageRequest): Promise<Message> {
    const runText = runTextOf(caller, text);
    const requestKey = requestKeyOf(caller, requestId);
    const author = actorOf(caller);
    return inChannel(this.database, caller.organizationId, reference, async (channel) => {
      const { channelId, organizationId } = channel;
      const earlier = await findByRequest(channel.transaction, requestKey);
      if (earlier && (earlier.text !== text || earlier.channelId !== channelId)) throw requestIdReused();
      if (earlier) return earlier;
      requireActive(channel.row);
      if (runText === undefined) return routeMessage(channel, { author, text }, { requestKey });

      const message = await channel.append({ author, text }, { requestKey });
      const run = { messageId: message.id, channelId, requester: author, text: runText };
      channel.transaction.send(ExecInternalServiceDefinition, 'runFromChannel', organizationId, run);
      return message;
    });
  }

  async postNotice(caller: Principal, request: PostNoticeRequest): Promise<void> {
    const { text, notice, author = PRODUCT } = request;
    const requestKey = requestKeyOf(caller, request.requestId);
    await inChannelIfAny(this.database, caller.organizationId, request.channelId, async (channel) => {
      if (await findByRequest(channel.transaction, requestKey)) return;
      await channel.append({ text, notice, author }, { requestKey });
    });
  }

  async list(organizationId: string, request: ListMessagesRequest): Promise<Page<Message>> {
    const { database } = this;
    const { afterSequence, beforeSequence } = request;
    const isForwards = afterSequence !== undefined;
    if (isForwards && beforeSequence > 0) {
      throw invalid('request.invalid/two_cursors');
    }
    const { id: channelId, lastSequence } = await channelCatalog.get(database, organizationId, request.channel);
    const page = await readPage<SizedMessage>(request, {
      read(cursor, limit) {
        const position = cursor ? numericCursor(cursor) : (afterSequence ?? (beforeSequence || lastSequence + 1));
        const range = isForwards ? { after: position, limit } : { before: position, limit };
        return readRange(database, { organizationId, channelId }, range);
      },
      cursorOf: ({ message }) => message.sequence,
      bytesOf: ({ sizeBytes }) => sizeBytes,
    });
    const messages = page.items.map(({ message }) => message);
    return { ...page, items: isForwards ? messages : messages.reverse() };
  }

  async search(organizationId: string, request: SearchMessagesRequest): Promise<Page<Message>> {
    const { query, channelIds, anyWord } = request;
    const terms = searchQuery(organizationId, query, anyWord ? 'any' : 'all');
    if (!terms) return { items: [], nextPageToken: '' };
    const order = anyWord ? 'best' : 'newest';
    const page = await readPage<SizedMessage>(request, {
      read: (beforeId, limit) =>
        searchMessages(this.database, { organizationId, channelIds, terms, order, beforeId, limit }),
      cursorOf: ({ message }) => message.id,
      bytesOf: ({ sizeBytes }) => sizeBytes,
    });
    return { items: page.items.map(({ message }) => message), nextPageToken: anyWord ? '' : page.nextPageToken };
  }
}

/** What follows /run, or undefined for any other message. */
function runTextOf(caller: Principal, text: string): string | undefined {
  const typed = text.trim().replaceAll('\r\n', '\n');
  if (!/^\/run(\s|$)/i.test(typed)) return undefined;
  if (caller.kind === 'ACTOR_KIND_API_KEY' && !caller.scopes?.includes('exec')) {
    throw forbidden('auth.forbidden/run_scope');
  }
  const runText = typed.slice('/run'.length).trim();
  if (runText === '') throw invalid('request.invalid/empty_run');
  return runText;
}
