// What the tests below assert with. Those of a converter's meaning need the package `ajv`.

import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { runInNewContext } from "node:vm";

import { enforcer } from "./subject.mjs";

/** @param {string} name */
export const load = (name) => import(/^[./]/.test(name) ? pathToFileURL(resolve(name)).href : name);

/** @param {unknown} result */
export const data = (result) => JSON.parse(JSON.stringify(result ?? null));

/** @type {(value: any) => any[]} */
const objects = (value) => (value && typeof value === "object" ? [value, ...Object.values(value).flatMap(objects)] : []);

/**
 * Throws what `call` does, unless that is a declared refusal.
 * @param {() => unknown} call
 * @param {string[]} refusals
 */
export async function returns(call, refusals) {
  try {
    await call();
  } catch (error) {
    if (!refusals.some((it) => it === Object(error).constructor.name || String(error).includes(it))) throw error;
  }
  return true;
}

/**
 * Whether `call` ends in time, and takes half of what counts as growth.
 * @param {() => unknown} call
 * @param {number} seconds
 */
export async function cheap(call, seconds) {
  const [start, memory] = [process.cpuUsage(), process.resourceUsage().maxRSS];
  const output = await runInNewContext("call()", { call }, { timeout: seconds * 1000 }).catch(() => null);
  const isSmall = process.resourceUsage().maxRSS - memory < 5e4 && JSON.stringify(output ?? null).length < 1e7;
  return isSmall && process.cpuUsage(start).user < 5e5;
}

/**
 * @param {any} schema
 * @param {unknown} value
 */
export async function fits(schema, value) {
  const build = /draft-0/.test(schema.$schema) ? "ajv" : /2019/.test(schema.$schema) ? "2019" : "2020";
  const { default: Ajv } = await load(`ajv/dist/${build}.js`);
  const rest = typeof schema === "object" ? { ...schema, $schema: undefined } : schema;
  return new Ajv({ strict: false, validateFormats: false, ownProperties: true }).validate(rest, value);
}

/**
 * @param {unknown} validator
 * @param {unknown} value
 */
export async function accepts(validator, value) {
  const said = await enforcer(validator)?.[0](value);
  if (typeof said !== "boolean") throw new TypeError("it is no validator that answers with a boolean");
  return said;
}

/**
 * Whether all of `sent` has arrived. An object may have gained members.
 * @type {(arrived: any, sent: any) => boolean}
 */
export function holds(arrived, sent) {
  if (![arrived, sent].every((it) => it && typeof it === "object")) return arrived === sent;
  const isAlike = Array.isArray(sent) ? Array.isArray(arrived) && arrived.length === sent.length : !Array.isArray(arrived);
  return isAlike && Object.keys(sent).every((key) => Object.hasOwn(arrived, key) && holds(arrived[key], sent[key]));
}

/** @type {(one: unknown, other: unknown) => boolean} */
export const same = (one, other) => holds(one, other) && holds(other, one);

/** @type {(output: unknown, note: Record<string, unknown>) => number} */
export function mentions(output, note) {
  const [[key, kept]] = Object.entries(note);
  return objects(output).filter((it) => (key === "description" ? it[key]?.includes?.(kept) : same(it[key], kept))).length;
}

/** @type {(output: unknown, names: string[]) => boolean} */
export const ordered = (output, names) =>
  objects(output).some((it) => same(Object.keys(it).filter((name) => names.includes(name)), names));
