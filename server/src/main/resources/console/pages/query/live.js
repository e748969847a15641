// Keeps an answer up to date while the tab can be seen.

import { post, run } from "../../server/client.js";
import { AWAY, Failure } from "../../server/failure.js";
import { poll } from "../../server/poll.js";
import { pieces } from "../../server/results.js";
import { askPrometheus } from "./prometheus.js";
import { isOrdered, statementOf } from "./requests.js";

/** @import {Result, Value} from "../../server/results.js" */
/** @import {Question} from "./requests.js" */

/**
 * @typedef {object} Watcher
 * @property {(result: Result) => void} answered
 * @property {(failure: Failure, last: boolean) => void} failed
 */

const PAUSE_MILLIS = 2_000;
/** These may pass. */
const PASSING = [AWAY, "BROKEN_OFF", "UNAVAILABLE", "FRESHNESS_NOT_MET", "TABLE_NOT_READY", "SOURCE_FAILING"];

/**
 * @param {Question} question
 * @param {AbortSignal} signal
 * @returns {Promise<Result>}
 */
export function ask(question, signal) {
  return question.language === "promql" ? askPrometheus(question, signal) : run(statementOf(question), signal);
}

/**
 * @param {Question} question
 * @param {AbortSignal} signal
 * @param {Watcher} watcher
 */
export function follow(question, signal, watcher) {
  // PromQL's answer moves with the clock, and so is simply asked for again.
  const round = async () =>
    question.language === "promql"
      ? watcher.answered(await ask(question, signal))
      : subscribe(question, signal, watcher);
  poll(signal, PAUSE_MILLIS, round, (failure) => failure && watcher.failed(failure, !PASSING.includes(failure.code)));
}

/**
 * Ends when the tab is hidden.
 * @param {Question} question
 * @param {AbortSignal} whole
 * @param {Watcher} watcher
 */
async function subscribe(question, whole, watcher) {
  const hidden = new AbortController();
  const signal = AbortSignal.any([whole, hidden.signal]);
  document.addEventListener("visibilitychange", () => hidden.abort(), { signal });
  // A difference tells neither the rows' order nor the tier, so where those can change it only says when to ask again.
  const askAgain = isOrdered(question) || "freshness" in question.settings;
  const statement = statementOf(question);
  try {
    let result = await run(statement, signal);
    watcher.answered(result);
    const response = await post({ ...statement, query: `SUBSCRIBE ${statement.query}` }, "text/event-stream", signal);
    for await (const batch of events(pieces(response, signal))) {
      for (const { name, data } of batch) {
        if (name === "error") throw Failure.from(data);
        if (name === "result" || name === "change")
          result = {
            ...result,
            ...data,
            rows: data.rows ?? changed(result.rows, data.removed ?? [], data.added ?? []),
          };
      }
      const last = batch.at(-1);
      if (last?.name === "stalled") watcher.failed(Failure.from(last.data), false);
      else if (last) watcher.answered(askAgain ? await run(statement, signal) : result);
    }
  } catch (error) {
    if (!hidden.signal.aborted) throw error;
  } finally {
    hidden.abort();
  }
}

/** @typedef {{name: string, data: Partial<Result> & {removed?: Value[][], added?: Value[][]} & import("../../server/failure.js").ErrorBody}} Event */

/**
 * @param {AsyncIterable<string>} text server-sent events as the server writes them
 * @returns {AsyncGenerator<Event[]>} those that came together
 */
export async function* events(text) {
  let rest = "";
  for await (const piece of text) {
    const blocks = (rest + piece).split("\n\n");
    rest = blocks.pop() ?? "";
    yield blocks.flatMap((block) => {
      const [, name, data] = /^event: (\w+)\ndata: (.*)$/s.exec(block) ?? [];
      return name && data ? [{ name, data: JSON.parse(data) }] : [];
    });
  }
}

/**
 * @param {Value[][]} rows
 * @param {Value[][]} removed
 * @param {Value[][]} added
 * @returns {Value[][]} in which a new row takes the place of a removed one that begins alike, so that rows do not jump
 */
export function changed(rows, removed, added) {
  /** @type {Map<string, number>} */
  const going = new Map();
  for (const text of removed.map((row) => JSON.stringify(row))) going.set(text, (going.get(text) ?? 0) + 1);
  const successors = new Map(added.map((row) => [JSON.stringify(row[0]), row]));
  const left = new Set(added);
  const kept = rows.flatMap((row) => {
    const text = JSON.stringify(row);
    const count = going.get(text);
    if (!count) return [row];
    going.set(text, count - 1);
    const successor = successors.get(JSON.stringify(row[0]));
    return successor && left.delete(successor) ? [successor] : [];
  });
  return [...kept, ...left];
}
