// Makes the calls given on stdin through an official TypeScript SDK, and prints the results.
// Usage: sdk.js v1|v2 COMMAND, or sdk.js v1|v2 URL TOKEN
import { json } from 'node:stream/consumers';

const [version, server, token] = process.argv.slice(2);
const modules = {
  v1: ['sdk/client/index.js', 'sdk/client/stdio.js', 'sdk/client/streamableHttp.js'],
  v2: ['client', 'client/stdio'],
}[version];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));

const transport = token
  ? new sdk.StreamableHTTPClientTransport(new URL(server), { requestInit: { headers: { authorization: `Bearer ${token}` } } })
  : new sdk.StdioClientTransport({ command: server, env: process.env });
const client = new sdk.Client({ name: 'tests', version: '0' }, { versionNegotiation: { mode: 'auto' } });
await client.connect(transport);

const { tools } = await client.listTools();
const results = [];
for (const [name, args] of await json(process.stdin)) {
  const { isError, content } = await client.callTool({ name, arguments: args });
  results.push(isError ? content[0].text : JSON.parse(content[0].text));
}
const protocol = client.getNegotiatedProtocolVersion?.() ?? 'handshake';
await client.close();
console.log(JSON.stringify({ protocol, tools: tools.map((tool) => tool.name), results }));
