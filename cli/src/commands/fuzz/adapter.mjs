// Serves a JavaScript function to `toolsieve fuzz`: node --input-type=module -e THIS MODULE EXPORT

import { existsSync, readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";

import { enforcer } from "./subject.mjs";

/** @typedef {{ name: string, file: string, line: number }} Frame */

const write = process.stdout.write.bind(process.stdout);
/** @param {string} line */
const say = (line) => write(`${line}\n`);
// What the subject prints goes to standard error.
process.stdout.write = process.stderr.write.bind(process.stderr);
Error.stackTraceLimit = 50;

/**
 * The function, and the expression that calls it, with `{}` for the argument.
 * @param {string} name
 * @param {string} path
 * @returns {Promise<[(...given: unknown[]) => unknown, string]>}
 */
async function load(name, path) {
  const file = scriptAt(name);
  const module = await import(file ? pathToFileURL(resolve(file)).href : name).catch((error) => {
    throw new Error(`cannot import ${name}: ${describe(error)}`);
  });
  // Node does not see every export of a CommonJS module, but gives them all as its default.
  const steps = path.split(".");
  if (!(steps[0] in module) && Object(module.default)[steps[0]]) steps.unshift("default");
  let [owner, found] = [module, module];
  for (const step of steps) {
    [owner, found] = [found, found[step]];
    if (found === undefined || found === null) {
      const has = Object.keys(owner).slice(0, 20).join(", ") || "nothing";
      throw new Error(`${name} has no export ${path}; it has ${has}`);
    }
  }
  if (typeof found !== "function") throw new Error(`${path} is a ${typeof found}, not a function`);
  const specifier = JSON.stringify(file ? file.replace(/^(?![./])/, "./") : name);
  return [found.bind(owner), `await (await import(${specifier})).${steps.join(".")}({})`];
}

/** @param {string} name */
function scriptAt(name) {
  const isScript = (/** @type {string} */ file) => /\.[cm]?[jt]s$/.test(file) && existsSync(file);
  return ["", ".js", ".mjs", ".cjs"].map((end) => name + end).find(isScript);
}

/**
 * The module's file, and the first few that it imports from beside itself.
 * @param {string} name
 */
function filesOf(name) {
  const address = scriptAt(name) ?? import.meta.resolve(name);
  const file = address.startsWith("file:") ? fileURLToPath(address) : scriptAt(address);
  if (!file) return [];
  const imports = [...readFileSync(file, "utf8").matchAll(/(?:from\s*|require\()["'](\.[^"']+)/g)];
  return [file, ...imports.flatMap(([, path]) => scriptAt(resolve(file, "..", path)) ?? [])].slice(0, 6);
}

/** @param {unknown} error */
function describe(error) {
  return error instanceof Error ? `${error.name}: ${error.message}` : String(error);
}

/**
 * Where `error` came from, and what tells it from others there, whatever lines move.
 * @param {unknown} error
 */
function place(error) {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  /** @type {Frame[]} */
  const frames = [...stack.matchAll(/^ +at (?:async )?(?:(.*?) \()?((?:file:|\/|\w:).*):(\d+):\d+\)?$/gm)]
    .filter(([, , file]) => !file.includes("[eval"))
    .map(([, name, file, line]) => ({ name, file: file.startsWith("file:") ? fileURLToPath(file) : file, line: +line }));
  const names = frames.map(({ name, file }) => basename(file) + (name ? `:${name.split(".").pop()}` : ""));
  if (error instanceof RangeError && error.message.includes("call stack")) {
    // The stack ends anywhere in the circle, so the circle is the place.
    return { at: names.filter((name) => names.filter((it) => it === name).length > 3).sort()[0] };
  }
  // One library's line can fail for many of its callers, so each package's last line counts.
  const packageOf = (/** @type {Frame} */ { file }) => /.*node_modules.(@[^/\\]+.)?[^/\\]+/.exec(file)?.[0];
  const last = new Map(frames.reverse().map((frame) => [packageOf(frame), frame]));
  return { at: names[0], source: [...last.values()].map(sourceOf).join("\n") };
}

/** @type {Map<string, string[]>} */
const sources = new Map();

/** @param {Frame} frame */
function sourceOf({ file, line }) {
  if (!sources.has(file)) sources.set(file, existsSync(file) ? readFileSync(file, "utf8").split("\n") : []);
  return sources.get(file)?.[line - 1]?.trim().slice(0, 200);
}

/** @param {unknown} error */
function thrown(error) {
  const types = [];
  for (let it = Object.getPrototypeOf(Object(error)); it; it = Object.getPrototypeOf(it)) {
    types.push(it.constructor.name);
  }
  return { error: describe(error).slice(0, 1e6), types, ...place(error) };
}

/**
 * @param {unknown} validator
 * @param {unknown[]} values
 */
async function verdicts(validator, values) {
  const [says, check] = enforcer(validator) ?? [];
  if (!says) return { invalid: `it gave a value of type ${typeof validator}, which is no validator` };
  const accepts = [];
  for (const value of values) {
    try {
      const said = await says(value);
      accepts.push(typeof said === "boolean" ? said : { invalid: `the validator gave ${typeof said}, which is no boolean` });
    } catch (error) {
      accepts.push(thrown(error));
    }
  }
  return { accepts, check };
}

/**
 * @param {(...given: unknown[]) => unknown} convert
 * @param {string} line
 */
async function answer(convert, line) {
  const request = JSON.parse(line);
  const key = "tool" in request ? "tool" : "schema";
  let whole;
  try {
    const output = (await convert(request[key], ...("arguments" in request ? [request.arguments] : []))) ?? null;
    if ("values" in request) whole = await verdicts(output, request.values);
    else if ("arguments" in request) whole = { arguments: output };
    else whole = { [key]: output, mutated: !isDeepStrictEqual(request[key], JSON.parse(line)[key]) };
  } catch (error) {
    whole = thrown(error);
  }
  try {
    return JSON.stringify(whole);
  } catch (error) {
    return JSON.stringify({ invalid: describe(error) });
  }
}

/**
 * Lines end at a newline only. `readline` also ends them at U+2028.
 * @param {NodeJS.ReadStream} stream
 */
async function* lines(stream) {
  let rest = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const parts = (rest + chunk).split("\n");
    rest = parts.pop() ?? "";
    yield* parts;
  }
}

/** @type {((...given: unknown[]) => unknown) | undefined} */
let convert;
// A module that asks whether it is the main one expects the path of a file there.
const [name, path] = process.argv.splice(1, 2, process.execPath);
for await (const line of lines(process.stdin)) {
  if (convert) {
    say(await answer(convert, line));
    continue;
  }
  try {
    let call;
    [convert, call] = await load(name, path);
    // The first call may import what it needs, and gets the time of a start for that.
    await answer(convert, line);
    say(JSON.stringify({ call, sources: filesOf(name) }));
  } catch (error) {
    say(JSON.stringify({ error: error instanceof Error ? error.message : String(error) }));
  }
}
