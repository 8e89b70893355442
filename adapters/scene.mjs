// Plays scenes for `cargo xtask transparent` with an official TypeScript client, on one connection.
// Arguments: `sdk` or `client`, `roots` or `no-roots`, and the server's command.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const [library, roots, command, ...args] = process.argv.slice(2);
const TIMEOUT = { timeout: 3000 };
const RESOURCE = "note://watched";
const URL_ELICITATION_REQUIRED = -32042;

/** What the application has been asked or told during the current call. @type {string[]} */
let events = [];

const isSdk = library === "sdk";
const { Client } = await (isSdk
  ? import("@modelcontextprotocol/sdk/client/index.js")
  : import("@modelcontextprotocol/client"));
const { StdioClientTransport } = await (isSdk
  ? import("@modelcontextprotocol/sdk/client/stdio.js")
  : import("@modelcontextprotocol/client/stdio"));
/** @type {any} */
const schemas = isSdk ? await import("@modelcontextprotocol/sdk/types.js") : {};

const capabilities = { sampling: {}, elicitation: { form: {}, url: {} } };
/** @type {any} */
const client = new Client(
  { name: "scene", version: "1" },
  {
    capabilities: roots === "roots" ? { ...capabilities, roots: {} } : capabilities,
    versionNegotiation: { mode: "auto" },
  },
);

/**
 * The SDK names a message by its schema, and the client by its method.
 * @param {string} method
 * @param {string} schema
 * @param {(params: any) => unknown} handler
 */
function on(method, schema, handler) {
  const set = method.startsWith("notifications/") ? "setNotificationHandler" : "setRequestHandler";
  client[set](schemas[schema] ?? method, (/** @type {any} */ message) => handler(message.params));
}

/** @param {any} params */
function elicit(params) {
  events.push(`elicitation ${params.url ?? params.message}`);
  return params.url ? { action: "accept" } : { action: "accept", content: { name: "Ada" } };
}

on("elicitation/create", "ElicitRequestSchema", elicit);
on("sampling/createMessage", "CreateMessageRequestSchema", () => {
  events.push("sampling");
  return { role: "assistant", model: "m", content: { type: "text", text: "Yes." } };
});
if (roots === "roots") {
  on("roots/list", "ListRootsRequestSchema", () => ({ roots: [{ uri: "file:///notes" }] }));
}
on("notifications/message", "LoggingMessageNotificationSchema", (it) => {
  events.push(`log ${it.data}`);
});
on("notifications/resources/updated", "ResourceUpdatedNotificationSchema", (it) => {
  events.push(`updated ${it.uri}`);
});

await client.connect(new StdioClientTransport({ command, args }));
const isModern = client.getProtocolEra?.() === "modern";
if (isModern) {
  await client.listen({ resourceSubscriptions: [RESOURCE] });
} else {
  await client.setLoggingLevel("debug");
  await client.subscribeResource({ uri: RESOURCE });
}
// What a server asks for as it starts has time to arrive.
await sleep(500);

/** @param {any} call */
function send(call) {
  const level = isModern ? { "io.modelcontextprotocol/logLevel": "debug" } : {};
  const params = { ...call, _meta: { ...call._meta, ...level } };
  // The client reports each round of a call as progress of its own, which alone has a message.
  const onprogress = (/** @type {any} */ it) => it.message ?? events.push(`progress ${it.progress}`);
  const options = { ...TIMEOUT, onprogress };
  return isSdk ? client.callTool(params, undefined, options) : client.callTool(params, options);
}

/**
 * Before 2026-07-28 it is the application that opens a page which an error asks for.
 * @param {any} call
 */
async function sendAndSignIn(call) {
  try {
    return await send(call);
  } catch (/** @type {any} */ error) {
    if (isModern || error.code !== URL_ELICITATION_REQUIRED) throw error;
    error.data.elicitations.forEach(elicit);
    return send(call);
  }
}

/** @param {string} _ @param {any} value */
function sorted(_, value) {
  const isObject = value?.constructor === Object;
  return isObject ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/** @param {unknown} error */
const describe = (error) => Buffer.from(String(error)).toString();

/** @param {any} call */
async function attempt(call) {
  events = [];
  try {
    const { content, structuredContent, isError } = await sendAndSignIn(call);
    const result = JSON.stringify({ content, structuredContent, isError: !!isError }, sorted);
    return { result, events };
  } catch (error) {
    return { error: describe(error), events };
  }
}

/** @param {any[]} calls */
async function play(calls) {
  const { tools } = await client.listTools(undefined, { ...TIMEOUT, cacheMode: "refresh" });
  const names = tools.map((/** @type {any} */ tool) => describe(tool.name));
  const outcomes = [];
  for (const call of calls) outcomes.push(names.includes(call.name) ? await attempt(call) : null);
  return { tools: names, calls: outcomes };
}

for await (const line of createInterface({ input: process.stdin })) {
  const answer = await play(JSON.parse(line)).catch((error) => ({ error: describe(error) }));
  console.log(JSON.stringify(answer));
}
await client.close();
