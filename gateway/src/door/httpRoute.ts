import type { IncomingMessage, ServerResponse } from 'node:http';

/** Serves the paths that start with a prefix, on the HTTP port. The first route that matches is used. */
export interface HttpRoute {
  prefix: string;
  /** No password passes through it, so it answers without TLS under any settings. */
  allowsPlainHttp?: boolean;
  handle(request: IncomingMessage, response: ServerResponse, url: URL): Promise<void> | void;
}

export function answerText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
}
