// @ts-check
// The TypeScript client 2.x, `@modelcontextprotocol/client`, with its default settings.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

for await (const line of createInterface({ input: process.stdin })) {
  const { command, args, call } = JSON.parse(line);
  const client = new Client({ name: "adapter", version: "1" });
  try {
    await client.connect(new StdioClientTransport({ command, args }));
    const { tools } = await client.listTools();
    console.log(JSON.stringify(call ? { result: await client.callTool(call) } : { tools }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
  await client.close();
}
