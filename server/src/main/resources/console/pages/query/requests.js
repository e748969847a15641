// From the editor's text and controls to a request.

import { Failure } from "../../server/failure.js";
import { millisOf } from "../../text/figures.js";
import { literal } from "../../text/quoting.js";
import { isSignificant, tokenize } from "../../text/tokens.js";

/**
 * @typedef {object} Question
 * @property {import("../../text/tokens.js").Language} language
 * @property {string} text
 * @property {Record<string, string>} settings
 * @property {string} asOf empty for now
 * @property {string} metrics the table that PromQL reads
 * @property {number} rangeSeconds how far back PromQL is evaluated; 0 for one instant
 */

const POINTS = 240;
/** @type {Record<string, number>} */
const SECONDS = { s: 1, m: 60, h: 3600, d: 86_400 };

/**
 * @param {string} asOf
 * @returns {number | undefined} if it is of the form "5m ago"
 */
function secondsAgo(asOf) {
  const parts = /^(\d{1,6})\s*([smhd])\s+ago$/.exec(asOf);
  return parts ? Number(parts[1]) * (SECONDS[parts[2] ?? ""] ?? 1) : undefined;
}

/**
 * @param {Question} question in SQL or KQL
 * @returns {import("../../server/client.js").Statement}
 */
export function statementOf({ language, text, settings, asOf }) {
  if (!asOf) return { path: `v1/${language}`, query: text, settings };
  const ago = secondsAgo(asOf);
  const time = ago === undefined ? `TIMESTAMPTZ ${literal(asOf)}` : `now() - INTERVAL ${ago} SECOND`;
  const last = tokenize(text, "sql").findLast((token) => isSignificant(token) && token.text !== ";");
  const query = language === "kql" ? `KQL ${literal(text)}` : text.slice(0, last ? last.start + last.text.length : 0);
  return { path: "v1/sql", query: `${query}\nAS OF ${time}`, settings };
}

/**
 * @param {Question} question in PromQL
 * @param {number} nowMillis
 * @returns {{path: string, body: URLSearchParams}}
 */
export function prometheusRequestOf({ text, settings, asOf, metrics, rangeSeconds }, nowMillis) {
  if (!metrics)
    throw new Failure("TABLE_NOT_FOUND", "There is no metrics table to read", "Prometheus's remote write creates one.");
  const ago = asOf ? secondsAgo(asOf) : 0;
  const end = ago === undefined ? millisOf(asOf) / 1000 : Math.floor(nowMillis / 1000) - ago;
  if (Number.isNaN(end))
    throw new Failure("INVALID_OPTION", "As of is not a time", "Write 2031-05-06 10:15:00, or 5m ago.");
  /** @type {Record<string, string>} */
  const times =
    rangeSeconds === 0
      ? { time: String(end) }
      : { start: String(end - rangeSeconds), end: String(end), step: String(Math.ceil(rangeSeconds / POINTS)) };
  const bounds = new URLSearchParams(
    Object.entries(settings).filter(([name]) => name === "freshness" || name === "tier"),
  );
  return {
    path: `${prometheusPath(metrics)}${rangeSeconds === 0 ? "query" : "query_range"}?${bounds}`,
    body: new URLSearchParams({ query: text, ...times }),
  };
}

/**
 * @param {string} metrics
 * @returns {string}
 */
export function prometheusPath(metrics) {
  return `v1/prometheus/${encodeURIComponent(metrics)}/api/v1/`;
}

/**
 * Live mode runs its text again and again, so that must be one query and nothing else.
 * @param {Question} question
 * @param {boolean} live
 */
export function requireRunnable({ language, text }, live) {
  const words = tokenize(text, language)
    .filter(isSignificant)
    .map((token) => token.text.toUpperCase());
  if (words[0] === "SUBSCRIBE")
    throw new Failure("NOT_SUPPORTED", "The editor subscribes by itself", "Leave out SUBSCRIBE, and turn on Live.");
  const single = !words.slice(0, words.findLastIndex((word) => word !== ";") + 1).includes(";");
  if (
    live &&
    language === "sql" &&
    !(single && /^(SELECT|WITH|FROM|VALUES|TABLE|PIVOT|UNPIVOT|\()$/.test(words[0] ?? ""))
  ) {
    throw new Failure(
      "NOT_SUPPORTED",
      "Only a single query can be live",
      "Turn off Live, or select one query and run that.",
    );
  }
}

/**
 * @param {Question} question
 * @returns {boolean} whether the order of its rows may matter
 */
export function isOrdered({ language, text }) {
  return tokenize(text, language).some((token) => token.kind === "word" && /^(order|sort|top)$/i.test(token.text));
}
