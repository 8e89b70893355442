// How the JavaScript subjects are called. This is copied beside their packages.

import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** @param {string} name */
const load = (name) => import(name);

/** @param {unknown} inputSchema */
export async function google(inputSchema) {
  const { createGoogleGenerativeAI } = await load("@ai-sdk/google");
  const model = createGoogleGenerativeAI({ apiKey: "none" })("gemini-2.5-flash");
  // These are the arguments of the request, which is never sent.
  const { args } = await model.getArgs({ prompt: [], tools: [{ type: "function", name: "tool", inputSchema }] });
  const [{ functionDeclarations }] = [args.tools].flat();
  return functionDeclarations[0].parameters ?? { type: "object" };
}

/** @param {unknown} inputSchema */
export async function langchain(inputSchema) {
  const { loadMcpTools } = await load("@langchain/mcp-adapters");
  const listTools = async () => ({ tools: [{ name: "tool", inputSchema }] });
  const client = { listTools, getProtocolEra: () => "legacy" };
  const [tool] = await loadMcpTools("server", client);
  return tool.schema;
}

/** @param {Record<string, unknown>} schema */
export function ajv(schema) {
  const dialect = String(schema.$schema);
  const build = /draft-04/.test(dialect) ? "" : /draft-0/.test(dialect) ? "ajv" : /2019/.test(dialect) ? "2019" : "2020";
  if (!build) throw new Error("draft 4 needs another package");
  const Ajv = require(`ajv/dist/${build}.js`);
  // Strict mode refuses valid schemas on purpose, and the schema is known to be valid.
  const options = { strict: false, validateSchema: false, validateFormats: false, ownProperties: true, logger: false };
  return new Ajv(options).compile(schema);
}
