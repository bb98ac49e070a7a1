import { once } from 'node:events';
import { createServer } from 'node:net';
import { messageOf } from '@nythronix/kit/common/errors';

/** Fails before anything is started, and names the setting to change. */
export async function assertPortFree(host: string, port: number, setting: string): Promise<void> {
  const server = createServer().listen(port, host);
  try {
    await once(server, 'listening');
  } catch (error) {
    const isBusy = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const problem = isBusy ? 'is in use by another program' : `cannot be used (${messageOf(error)})`;
    throw new Error(`Port ${port} ${problem}. Set ${setting} to another port.`, { cause: error });
  }
  await once(server.close(), 'close');
}
