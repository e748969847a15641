import { send } from "../../server/client.js";
import { prometheusPath, prometheusRequestOf } from "./requests.js";

/**
 * @typedef {[seconds: number, value: string]} Sample
 * @typedef {{metric: Record<string, string>, value?: Sample, values?: Sample[]}} Series
 * @typedef {{resultType: "vector" | "matrix", result: Series[]} | {resultType: "scalar" | "string", result: Sample}} Data
 */

const MOST_SAMPLES = 100_000;

/**
 * @param {import("./requests.js").Question} question
 * @param {AbortSignal} signal
 * @returns {Promise<import("../../server/results.js").Result>}
 */
export async function askPrometheus(question, signal) {
  const { path, body } = prometheusRequestOf(question, Date.now());
  const response = await send(path, { method: "POST", body, signal });
  /** @type {{data: Data}} */
  const { data } = await response.json();
  return { ...asTable(data), tier: response.headers.get("X-Tier"), as_of: response.headers.get("X-As-Of") };
}

/**
 * @param {Data} data
 * @returns {import("../../server/results.js").Result} with a row for each sample
 */
export function asTable(data) {
  /** @type {Series[]} */
  const all =
    data.resultType === "vector" || data.resultType === "matrix"
      ? data.result
      : [{ metric: {}, value: /** @type {Sample} */ (data.result) }];
  const rows = all.flatMap(({ metric: { __name__ = "", ...labels }, value, values }) => {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}=${JSON.stringify(text)}`);
    const name = __name__ && pairs.length === 0 ? __name__ : `${__name__}{${pairs.join(", ")}}`;
    return (values ?? (value ? [value] : [])).map(([seconds, text]) => [
      name,
      new Date(seconds * 1000).toISOString(),
      text,
    ]);
  });
  const columns = [
    { name: "series", type: "VARCHAR" },
    { name: "time", type: "TIMESTAMPTZ" },
    { name: "value", type: data.resultType === "string" ? "VARCHAR" : "DOUBLE" },
  ];
  return { columns, rows: rows.slice(0, MOST_SAMPLES), partial: rows.length > MOST_SAMPLES };
}

/**
 * @param {string} metrics a table
 * @param {string} list such as "labels"
 * @param {AbortSignal} signal
 * @returns {Promise<string[]>} those of the last hour
 */
export async function prometheusNames(metrics, list, signal) {
  const response = await send(`${prometheusPath(metrics)}${list}?start=${Math.floor(Date.now() / 1000) - 3600}`, {
    signal,
  });
  /** @type {{data: string[]}} */
  const { data } = await response.json();
  return data;
}
