import { run } from "../../server/client.js";
import { statementButton } from "../../shell/links.js";
import { counted, duration, instant, millisOf } from "../../text/figures.js";
import { literal, sqlName, sqlTable } from "../../text/quoting.js";
import { valueText } from "../../text/values.js";
import { html, update } from "../../view/dom.js";
import { badge, button, card, empty, failureNote, field, input, named } from "../../view/parts.js";
import { happenings, MOST_VERSIONS, periodColumn, versionsQuery } from "./versions.js";

/** @import {TableColumn} from "./data.js" */
/** @import {Happening} from "./versions.js" */
/** @import {TableName} from "../../text/quoting.js" */

const LONGEST_VALUE = 300;

/** Asks for a key, and shows that row's versions on a time line. */
export class RowHistory {
  /** @type {TableColumn[]} */
  #columns = [];
  /** @type {HTMLInputElement[]} */
  #inputs = [];
  #form = html("form", "controls");
  #output = html("div", { "aria-live": "polite" });
  #asking = new AbortController();
  #table;
  #signal;

  /**
   * @param {TableName} table
   * @param {AbortSignal} signal
   */
  constructor(table, signal) {
    this.#table = table;
    this.#signal = signal;
    this.element = card("Row history", "", this.#form, this.#output);
    this.element.hidden = true;
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#ask(false);
    });
  }

  /** @param {TableColumn[]} columns none while the table cannot be read */
  offer(columns) {
    this.element.hidden = columns.length === 0;
    if (JSON.stringify(columns) === JSON.stringify(this.#columns)) return;
    this.#columns = columns;
    const fields = this.#key().map((column, index) => ({
      column,
      control: input({ placeholder: column.column_type, value: this.#inputs[index]?.value }),
    }));
    this.#inputs = fields.map(({ control }) => control);
    this.#form.replaceChildren(
      ...fields.map(({ column, control }) => field(named(column.column_name), control)),
      ...(fields.length === 0
        ? [html("p", "muted", "This table has no key to follow a row by.")]
        : [html("button", "primary", "Show history"), button("Pick a row", () => void this.#ask(true))]),
    );
  }

  /** @returns {TableColumn[]} */
  #key() {
    return this.#columns.filter((column) => column.primary_key);
  }

  /** @param {boolean} pick whether to fill in a key first */
  async #ask(pick) {
    this.#asking.abort();
    this.#asking = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#asking.signal]);
    update(this.#output, empty("Reading…"));
    try {
      if (pick) await this.#pick(signal);
      const versions = await run(
        versionsQuery(
          this.#table,
          this.#columns,
          this.#inputs.map(({ value }) => value),
        ),
        signal,
      );
      this.#output.replaceChildren(
        versions.rows.length === 0
          ? empty("No version of that row is kept.")
          : timeline(this.#table, happenings(versions), versions.rows.length, versions.as_of),
      );
    } catch (error) {
      if (!signal.aborted) update(this.#output, failureNote(error));
    }
  }

  /**
   * A row that has changed, if there is one.
   * @param {AbortSignal} signal
   */
  async #pick(signal) {
    const select = `SELECT ${this.#key()
      .map((column) => sqlName(column.column_name))
      .join(", ")} FROM`;
    const changed = await run(
      `${select} ${sqlTable(this.#table, "$history")} WHERE ${periodColumn(this.#columns, "_valid_to")} IS NOT NULL LIMIT 1`,
      signal,
    );
    const key = changed.rows[0] ?? (await run(`${select} ${sqlTable(this.#table)} LIMIT 1`, signal)).rows[0];
    this.#inputs.forEach((control, index) => {
      control.value = key ? valueText(key[index]) : "0";
    });
  }
}

/**
 * @param {TableName} table
 * @param {Happening[]} all the oldest first
 * @param {number} versions
 * @param {string | null | undefined} asOf
 * @returns {HTMLElement}
 */
function timeline(table, all, versions, asOf) {
  const from = millisOf(all[0]?.time ?? "");
  const to = Math.max(millisOf(asOf ?? "") || 0, millisOf(all.at(-1)?.time ?? ""));
  /** @param {string | null} time */
  const percent = (time) => (time === null ? 100 : (100 * (millisOf(time) - from)) / (to - from) || 0);
  const entries = all.map((happening) => entry(table, happening));
  const spans = all.map(({ kind, time, until }, index) =>
    html("span", {
      class: kind === "deleted" ? "gone" : "",
      title: `${kind} ${instant(time, 3)}`,
      css: { left: `${percent(time)}%`, width: `${percent(until) - percent(time)}%` },
      on: { click: () => entries[index]?.focus() },
    }),
  );
  const count = versions > MOST_VERSIONS ? `The latest ${MOST_VERSIONS} changes` : counted(versions, "version");
  return html(
    "div",
    "timeline",
    html("div", { class: "strip", "aria-hidden": "true" }, spans),
    html(
      "div",
      "x-axis",
      html("span", "", instant(all[0]?.time)),
      html("span", "", count),
      html("span", "", Number.isFinite(to) && instant(new Date(to).toISOString())),
    ),
    html("ol", "", entries.toReversed()),
  );
}

/**
 * @param {TableName} table
 * @param {Happening} happening
 * @returns {HTMLElement}
 */
function entry(table, { kind, time, until, values }) {
  /** @param {import("../../server/results.js").Value} value */
  const shown = (value) => {
    const text = valueText(value);
    return html(
      "bdi",
      value === null ? "null" : "",
      text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text || "''",
    );
  };
  const lines = values.map(({ name, before, after }) =>
    html(
      "div",
      "",
      html("dt", "", named(name)),
      html("dd", "", before !== undefined && [html("del", "", shown(before)), " → "], shown(after)),
    ),
  );
  const lasted = until === null ? kind !== "deleted" && "current" : `for ${duration(millisOf(until) - millisOf(time))}`;
  const heading = html(
    "div",
    "line",
    html("time", "", instant(time, 6)),
    badge(kind, kind === "deleted" ? "bad" : kind === "updated" ? "busy" : "good"),
    html("span", "muted", lasted),
    statementButton(
      "The table then",
      `SELECT * FROM ${sqlTable(table)} FOR SYSTEM_TIME AS OF TIMESTAMPTZ ${literal(time)} LIMIT 100`,
    ),
  );
  return html(
    "li",
    { tabindex: -1 },
    heading,
    html("dl", "", lines),
    kind === "updated" && values.length === 0 && html("p", "muted", "No value that you can see changed."),
  );
}
