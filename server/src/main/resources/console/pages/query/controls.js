import { records } from "../../server/client.js";
import { fullName } from "../../text/quoting.js";
import { html, update } from "../../view/dom.js";
import { button, field, input } from "../../view/parts.js";

/** @type {[string, number][]} */
const RANGES = [
  ["1 hour", 3600],
  ["Instant", 0],
  ["15 minutes", 900],
  ["6 hours", 21_600],
  ["1 day", 86_400],
  ["7 days", 604_800],
];

/** What is set beside the editor's text: how fresh, as of when, and for PromQL which table and range. */
export class Controls {
  #freshness = input({ placeholder: "freshest", list: "bounds", size: 9 });
  #asOf = input({ placeholder: "now", list: "times", size: 20, title: "A time in UTC, or such as 5m ago" });
  #metrics = html("select");
  #range = html(
    "select",
    "",
    RANGES.map(([name]) => html("option", "", name)),
  );
  #promql = [field("Table", this.#metrics), field("Range", this.#range)];
  #set = html("span", "line");
  element = html(
    "div",
    "controls inline",
    this.#promql,
    field("Freshness", this.#freshness),
    field("As of", this.#asOf),
    suggestions("bounds", ["1s", "10s", "1m", "2h"]),
    suggestions("times", ["1m ago", "1h ago", "1d ago", new Date().toISOString().slice(0, 19).replace("T", " ")]),
    this.#set,
  );
  /** @type {Record<string, string>} The server keeps no session, so what SET and USE gave is sent again. */
  #settings = {};

  /**
   * @param {import("../../text/tokens.js").Language} language
   * @param {AbortSignal} signal
   */
  async fit(language, signal) {
    for (const each of this.#promql) each.hidden = language !== "promql";
    if (language !== "promql") return;
    /** @type {import("../../text/quoting.js").TableName[]} */
    const tables = await records("SELECT schema_name, table_name FROM sys.metrics_tables ORDER BY ALL", signal);
    const options = tables.map(fullName).map((name) => html("option", { value: name, "data-key": name }, name));
    update(this.#metrics, options.length > 0 ? options : html("option", { value: "" }, "There is none"));
  }

  /** @returns {Omit<import("./requests.js").Question, "language" | "text">} */
  read() {
    const freshness = this.#freshness.value.trim();
    const settings = { ...this.#settings, ...(freshness && { freshness }) };
    return {
      settings,
      asOf: this.#asOf.value.trim(),
      metrics: this.#metrics.value,
      rangeSeconds: RANGES[this.#range.selectedIndex]?.[1] ?? 0,
    };
  }

  /** @param {Record<string, string>} settings as an answer gave them */
  adopt({ freshness = "", ...others }) {
    this.#freshness.value = freshness;
    this.#settings = others;
    const chips = Object.entries(others)
      .filter(([name]) => name !== "seen")
      .map(([name, value]) => {
        const reset = () =>
          this.adopt(Object.fromEntries(Object.entries(this.read().settings).filter(([each]) => each !== name)));
        return button(`${name} = ${value} ×`, reset, {
          class: "small",
          "aria-label": `Reset ${name}, which is ${value}`,
        });
      });
    update(this.#set, chips);
  }
}

/**
 * @param {string} id
 * @param {string[]} values
 * @returns {HTMLElement}
 */
function suggestions(id, values) {
  return html(
    "datalist",
    { id },
    values.map((value) => html("option", { value })),
  );
}
