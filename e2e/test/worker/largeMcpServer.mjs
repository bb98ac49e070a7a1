// An MCP server whose tools are too many, too large or oddly described. Its arguments: how many more, and of what size.
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const [count, descriptionBytes] = process.argv.slice(2).map(Number);
const odd = {
  name: 'list_droplets',
  description: 'Lists droplets by their tags.',
  inputSchema: {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    type: 'object',
    properties: { tags: { type: 'array' }, $filter: { $ref: '#/$defs/text' } },
    anyOf: [{ required: ['tags'] }, { required: ['$filter'] }],
    $defs: { text: { type: 'string' } },
  },
};
const fillers = Array.from({ length: count }, (_, n) => ({
  name: `filler_${n}`,
  description: '.'.repeat(descriptionBytes),
  inputSchema: { type: 'object' },
}));

serveStdio(() => {
  const server = new Server({ name: 'cloud', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools: [...fillers, odd, odd] }));
  server.setRequestHandler('tools/call', ({ params }) => ({
    content: [{ type: 'text', text: 'One droplet.' }],
    structuredContent: { name: 'web-7', asked: params.arguments },
  }));
  return server;
});
