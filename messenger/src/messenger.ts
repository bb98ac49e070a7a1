import { connectGateway, gatewayAddressOf } from '@nythronix/kit/client/gatewayClient';
import type { Logger } from '@nythronix/kit/client/log';
import type { Quit } from '@nythronix/kit/client/runProcess';
import { repeat, type Running } from '@nythronix/kit/client/running';
import { hasCode, messageOf } from '@nythronix/kit/common/errors';
import type { BotAccess } from '@nythronix/proto/chat';
import { MessengerRelayServiceDefinition } from '@nythronix/proto/identity';
import { ListeningBot } from './listeningBot.ts';
import type { Settings } from './settings.ts';

const SYNC_MS = 2000;

/** Listens to one organization's bots, and follows the server's list of them. It sends only its replies to people. */
export function startMessenger(settings: Settings, log: Logger, quit: Quit): Running {
  const gateway = connectGateway(gatewayAddressOf(settings), settings.NYX_MESSENGER_TOKEN);
  const relay = gateway.client(MessengerRelayServiceDefinition);
  const bots = new Map<string, ListeningBot>();

  async function follow(wanted: BotAccess[]): Promise<void> {
    const ended = [...bots].filter(([, bot]) => !wanted.some((access) => bot.take(access)));
    for (const [id] of ended) bots.delete(id);
    await Promise.all(ended.map(([, bot]) => bot.stop()));
    for (const access of wanted) {
      if (!bots.has(access.id)) bots.set(access.id, new ListeningBot(access, relay, log.child({ botId: access.id })));
    }
  }

  const loop = repeat({ name: 'asking for the bots', intervalMs: SYNC_MS, log }, async (signal) => {
    try {
      const reports = [...bots.values()].map((bot) => bot.report);
      await follow((await relay.syncBots({ reports }, { signal })).bots);
    } catch (error) {
      if (!hasCode(error, 'auth.invalid', 'worker.stale_epoch')) throw error;
      quit(messageOf(error));
    }
  });
  return {
    async stop() {
      await loop.stop();
      await follow([]);
      gateway.close();
    },
  };
}
