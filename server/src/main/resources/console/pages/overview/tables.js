import { tableLink } from "../../shell/links.js";
import { bytes, whole } from "../../text/figures.js";
import { fullName, sqlTable } from "../../text/quoting.js";
import { html, update } from "../../view/dom.js";
import { lagCell, TIERS } from "../../view/lag.js";
import { badge, button, card, input, listing, tierLabel } from "../../view/parts.js";
import { CONDITIONS, conditionOf } from "./health.js";

/** @import {Table, TableTrend} from "./data.js" */
/** @import {Field} from "../../view/parts.js" */

const PAGE = 40;

/** @type {[string, (table: Table) => number][]} Each sorts ascending, and leaves equals in the order of their names. */
const ORDERS = [
  ["Most urgent first", (table) => CONDITIONS.indexOf(conditionOf(table))],
  ["By name", () => 0],
  ["Largest first", (table) => -(table.warm_bytes ?? 0)],
  ["Nearest to an SLA", (table) => -Math.max(0, ...(table.lags ?? []).map((lag) => (lag.lag_ms ?? 0) / lag.sla_ms))],
];

/** All tables, a page at a time, so that their number costs the browser nothing. */
export class TableList {
  /** @type {Table[]} */
  #tables = [];
  /** @type {TableTrend[]} */
  #trends = [];
  #first = 0;
  #filter = input({ type: "search", placeholder: "Filter by name or state", "aria-label": "Filter the tables" });
  #order = html(
    "select",
    { "aria-label": "Order" },
    ORDERS.map(([name]) => html("option", "", name)),
  );
  #body = html("div");
  #moved;

  /** @param {() => void} moved is told when other tables come into view */
  constructor(moved) {
    this.#moved = moved;
    this.element = card("Tables", [this.#filter, this.#order], this.#body);
    this.element.hidden = true;
    this.element.addEventListener("input", () => this.#turnTo(0));
  }

  /**
   * @param {Table[]} tables by name
   * @returns {Table[]} those of them that would be in view
   */
  inView(tables) {
    return this.#pageOf(this.#chosen(tables));
  }

  /**
   * @param {Table[]} tables by name
   * @param {TableTrend[]} trends
   */
  show(tables, trends) {
    [this.#tables, this.#trends] = [tables, trends];
    const chosen = this.#chosen(tables);
    const page = this.#pageOf(chosen);
    const end = this.#first + page.length;
    const pager = html(
      "footer",
      "",
      html("span", "muted", `${whole(this.#first + 1)}–${whole(end)} of ${whole(chosen.length)}`),
      button("Previous", () => this.#turnTo(this.#first - PAGE), {
        class: "small",
        "aria-disabled": String(this.#first === 0),
      }),
      button("Next", () => this.#turnTo(this.#first + PAGE), {
        class: "small",
        "aria-disabled": String(end === chosen.length),
      }),
    );
    this.element.hidden = tables.length === 0;
    update(
      this.#body,
      listing(page, this.#fields(), "No table matches.", (table) => sqlTable(table)),
      chosen.length > PAGE && pager,
    );
  }

  /** @param {number} first */
  #turnTo(first) {
    this.#first = first;
    this.show(this.#tables, this.#trends);
    this.#moved();
  }

  /**
   * @param {Table[]} tables
   * @returns {Table[]}
   */
  #chosen(tables) {
    const wanted = this.#filter.value.trim().toLowerCase();
    const rank = ORDERS[this.#order.selectedIndex]?.[1] ?? (() => 0);
    return tables
      .filter((table) => fullName(table).toLowerCase().includes(wanted) || conditionOf(table) === wanted)
      .sort((one, other) => rank(one) - rank(other));
  }

  /**
   * @param {Table[]} chosen
   * @returns {Table[]}
   */
  #pageOf(chosen) {
    this.#first = Math.max(0, Math.min(this.#first, PAGE * Math.floor((chosen.length - 1) / PAGE)));
    return chosen.slice(this.#first, this.#first + PAGE);
  }

  /** @returns {Field<Table>[]} */
  #fields() {
    /** @type {Field<Table>[]} */
    const lags = TIERS.map((tier) => [
      tierLabel(tier),
      (table) =>
        lagCell(
          table.lags?.find((lag) => lag.tier === tier),
          this.#trends.find(
            (trend) =>
              trend.tier === tier && trend.table_name === table.table_name && trend.schema_name === table.schema_name,
          ),
        ),
      tier === "cold" ? "optional" : "",
    ]);
    return [
      ["Table", (table) => tableLink(table), "wide"],
      ["State", (table) => badge(conditionOf(table))],
      ...lags,
      ["Lake rows", (table) => whole(table.warm_rows), "number optional"],
      ["Size", (table) => bytes(table.warm_bytes), "number optional"],
    ];
  }
}
