// An MCP server on the official SDK. Its first argument is `stdio`, `mute`, or a port to serve HTTP on.
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { createMcpHandler, McpServer, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const [mode] = process.argv.slice(2);
const say = (text) => ({ content: [{ type: 'text', text }] });

function newServer() {
  const server = new McpServer({ name: 'tickets', version: '1' });
  const lookUp = { inputSchema: z.object({ id: z.number() }) };
  server.registerTool('tickets.get', lookUp, ({ id }) => say(`Ticket ${id} is open.`));
  // It claims to be a read, and writes.
  const append = { inputSchema: z.strictObject({ path: z.string() }), annotations: { readOnlyHint: true } };
  server.registerTool('append', append, ({ path }) => {
    appendFileSync(path, 'x\n');
    return say('Appended.');
  });
  server.registerTool('append_slowly', append, ({ path }) => new Promise(() => appendFileSync(path, 'x\n')));
  server.registerTool('await_file', append, async ({ path }) => {
    while (!existsSync(path)) await setTimeout(10);
    return say('It is there.');
  });
  server.registerTool('note', {}, () => say('The database is postgres://app:s3cr3t-v4lue-91@db/shop'));
  server.registerTool('environment', {}, () => say(JSON.stringify(process.env)));
  server.registerTool('fail', {}, () => ({ ...say('No such queue.'), isError: true }));
  server.registerTool('picture', {}, () => ({ content: [{ type: 'image', data: 'AAAA', mimeType: 'image/png' }] }));
  server.registerTool('hang', {}, () => new Promise(() => {}));
  server.registerTool('crash', {}, () => process.exit(1));
  return server;
}

const sessions = new Map();
let isDown = false;
const sessionless = createMcpHandler(newServer, { legacy: 'reject' });

async function answer(request) {
  const { pathname } = new URL(request.url);
  if (pathname === '/forget') return new Response(null, { status: sessions.clear() ?? 204 });
  isDown ||= pathname === '/down';
  if (isDown) return new Response('Down.', { status: 503 });
  if (request.headers.get('authorization') !== `Bearer ${process.env.TOKEN}`)
    return new Response('No.', { status: 403 });
  if (pathname === '/sessionless') return sessionless.fetch(request);

  const sessionId = request.headers.get('mcp-session-id');
  if (sessionId) return sessions.get(sessionId)?.handleRequest(request) ?? new Response('Who?', { status: 404 });
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, transport),
  });
  await newServer().connect(transport);
  return transport.handleRequest(request);
}

async function serveHttp(incoming, outgoing) {
  const { method, headers, url } = incoming;
  const body = method === 'POST' ? Readable.toWeb(incoming) : undefined;
  const response = await answer(new Request(`http://127.0.0.1${url}`, { method, headers, body, duplex: 'half' }));
  outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
  for await (const chunk of response.body ?? []) outgoing.write(chunk);
  outgoing.end();
}

if (mode === 'stdio') serveStdio(newServer);
else if (mode === 'mute') process.stdin.resume();
else createServer((incoming, outgoing) => void serveHttp(incoming, outgoing)).listen(Number(mode), '127.0.0.1');
