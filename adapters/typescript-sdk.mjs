// @ts-check
// The TypeScript SDK, `@modelcontextprotocol/sdk`. With `--no-list` it calls without listing first.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

for await (const line of createInterface({ input: process.stdin })) {
  const { command, args, call } = JSON.parse(line);
  const client = new Client({ name: "adapter", version: "1" });
  try {
    await client.connect(new StdioClientTransport({ command, args }));
    const tools = [];
    let cursor;
    while (!(call && process.argv.includes("--no-list"))) {
      const page = await client.listTools({ cursor });
      tools.push(...page.tools);
      if ((cursor = page.nextCursor) === undefined) break;
    }
    console.log(JSON.stringify(call ? { result: await client.callTool(call) } : { tools }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
  await client.close();
}
