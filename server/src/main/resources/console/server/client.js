import { AWAY, Failure } from "./failure.js";
import { notePresence } from "./presence.js";
import { readResult } from "./results.js";
import { credential } from "./token.js";

/** @import {Result} from "./results.js" */

/** A server that takes longer than this over its system tables counts as away. */
const PATIENCE_MILLIS = 20_000;

/**
 * Resolves only with a success.
 * @param {string} path relative, so that the console also works below a proxy's prefix
 * @param {RequestInit & {headers?: Record<string, string>}} request
 * @returns {Promise<Response>}
 */
export async function send(path, request) {
  const headers = { Authorization: `Bearer ${credential()}`, ...request.headers };
  const response = await fetch(path, { ...request, headers, cache: "no-store" }).catch(() => undefined);
  request.signal?.throwIfAborted();
  if (response?.ok) {
    notePresence("here");
    return response;
  }
  const failure = Failure.from((await response?.json().catch(() => undefined)) ?? {});
  if (failure.code === AWAY) notePresence("away");
  if (response?.status === 401) notePresence("signed out");
  throw failure;
}

/**
 * @typedef {object} Statement
 * @property {string} path
 * @property {string} query
 * @property {Record<string, string>} settings
 */

/**
 * @param {Statement} statement
 * @param {string} accepted a media type
 * @param {AbortSignal} signal hanging up also cancels the statement
 * @returns {Promise<Response>}
 */
export function post({ path, query, settings }, accepted, signal) {
  const headers = { "Content-Type": "application/json", Accept: accepted };
  return send(path, { method: "POST", headers, body: JSON.stringify({ query, settings }), signal });
}

/**
 * @param {Statement | string} statement a string is SQL
 * @param {AbortSignal} signal
 * @returns {Promise<Result>}
 */
export async function run(statement, signal) {
  const whole = typeof statement === "string" ? { path: "v1/sql", query: statement, settings: {} } : statement;
  return readResult(await post(whole, "application/json", signal), signal);
}

/**
 * Reads system tables, which answer at once if the server is there.
 * @template Row an object with a property for each column
 * @param {string} sql
 * @param {AbortSignal} [signal]
 * @returns {Promise<Row[]>}
 */
export function records(sql, signal) {
  return promptly(async (limited) => {
    const { columns, rows } = await run(sql, limited);
    return rows.map(
      (row) => /** @type {Row} */ (Object.fromEntries(columns.map(({ name }, index) => [name, row[index]]))),
    );
  }, signal);
}

/**
 * @template T
 * @param {(signal: AbortSignal) => Promise<T>} ask what only a server that is away would be slow over, or unable to do
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function promptly(ask, signal) {
  const timeout = AbortSignal.timeout(PATIENCE_MILLIS);
  try {
    return await ask(AbortSignal.any(signal ? [signal, timeout] : [timeout]));
  } catch (error) {
    if (!timeout.aborted && Failure.of(error).code !== "UNAVAILABLE") throw error;
    notePresence("away");
    throw Failure.away();
  }
}
