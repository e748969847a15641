import { openDialog } from "../../shell/dialog.js";
import { comparator, isNumeric, valueText } from "../../text/values.js";
import { html, update } from "../../view/dom.js";
import { button, named } from "../../view/parts.js";

/** @import {Column, Result, Value} from "../../server/results.js" */

const ROW_PIXELS = 26;
const ROWS_DRAWN = 48;
const LONGEST_SHOWN = 200;

/** A result's rows, of which only those in view are drawn. The arrow keys move a cursor, and Enter opens a value or sorts by a heading. */
export class Grid {
  element = html("div", { class: "grid", role: "grid", "aria-label": "Result", tabindex: 0 });
  /** @type {Pick<Result, "columns" | "rows">} */
  #result = { columns: [], rows: [] };
  /** @type {Value[][]} */
  #rows = [];
  /** @type {number[]} */
  #widths = [];
  /** @type {{column: number, sign: number} | undefined} */
  #order;
  /** Row -1 is the headings. */
  #cursor = { row: 0, column: 0 };

  constructor() {
    this.element.addEventListener("scroll", () => this.#draw());
    this.element.addEventListener("keydown", (event) => this.#takes(event) && event.preventDefault());
  }

  /**
   * @param {Pick<Result, "columns" | "rows">} result
   * @param {boolean} continued whether it is a later answer to the same query
   */
  show(result, continued) {
    if (!continued || result.columns.length !== this.#result.columns.length) {
      [this.#order, this.#cursor, this.#widths] = [undefined, { row: 0, column: 0 }, []];
      this.element.scrollTo(0, 0);
    }
    this.#result = result;
    const sample = [...result.rows.slice(0, 100), ...result.rows.slice(-100)];
    this.#widths = result.columns.map(({ name, type }, index) =>
      Math.min(
        60,
        Math.max(
          this.#widths[index] ?? 0,
          name.length + 2,
          Math.min(type.length, 12),
          ...sample.map((row) => valueText(row[index]).length),
        ),
      ),
    );
    this.#sort();
  }

  #sort() {
    const order = this.#order;
    const column = order && this.#result.columns[order.column];
    const compare = column && comparator(column);
    this.#rows =
      order && compare
        ? this.#result.rows.toSorted((one, other) => order.sign * compare(one[order.column], other[order.column]))
        : this.#result.rows;
    this.#draw();
  }

  #draw() {
    const { columns } = this.#result;
    const first = Math.max(
      0,
      Math.min(Math.floor(this.element.scrollTop / ROW_PIXELS) - 4, this.#rows.length - ROWS_DRAWN),
    );
    const numeric = columns.map(isNumeric);
    const lines = this.#rows.slice(first, first + ROWS_DRAWN).map((values, index) => {
      const cells = values.map((value, column) =>
        this.#cell(
          first + index,
          column,
          { role: "gridcell", class: `${numeric[column] ? "number" : ""} ${value === null ? "null" : ""}` },
          valueText(value).slice(0, LONGEST_SHOWN),
        ),
      );
      return html(
        "div",
        { role: "row", "aria-rowindex": first + index + 2 },
        html("div", { role: "rowheader" }, first + index + 1),
        cells,
      );
    });
    const headings = columns.map((column, index) => this.#heading(column, index));
    const widths = [String(this.#rows.length).length, ...this.#widths].map((width) => `calc(${width}ch + 22px)`);
    this.element.style.setProperty("--columns", widths.join(" "));
    this.element.setAttribute("aria-rowcount", String(this.#rows.length + 1));
    this.element.setAttribute("aria-activedescendant", `cell-${this.#cursor.row}-${this.#cursor.column}`);
    update(
      this.element,
      html("div", { role: "row", class: "headings" }, html("div", { role: "rowheader" }), headings),
      html(
        "div",
        {
          role: "rowgroup",
          css: { height: `${this.#rows.length * ROW_PIXELS}px`, "padding-top": `${first * ROW_PIXELS}px` },
        },
        lines,
      ),
    );
  }

  /**
   * @param {Column} column
   * @param {number} index
   * @returns {HTMLElement}
   */
  #heading(column, index) {
    const sorted = this.#order?.column === index && (this.#order.sign > 0 ? "ascending" : "descending");
    return this.#cell(-1, index, { role: "columnheader", "aria-sort": sorted, class: isNumeric(column) && "number" }, [
      named(column.name),
      html("small", "name", column.type),
    ]);
  }

  /**
   * @param {number} row
   * @param {number} column
   * @param {import("../../view/dom.js").Attributes} attributes
   * @param {import("../../view/dom.js").Content} content
   * @returns {HTMLElement}
   */
  #cell(row, column, attributes, content) {
    const click = () => {
      this.#cursor = { row, column };
      if (row < 0) this.#open();
      else this.#draw();
    };
    const current = row === this.#cursor.row && column === this.#cursor.column;
    return html(
      "div",
      {
        ...attributes,
        id: `cell-${row}-${column}`,
        "data-cursor": current,
        on: { click, dblclick: () => row >= 0 && this.#open() },
      },
      content,
    );
  }

  #open() {
    const { row, column } = this.#cursor;
    if (row < 0) {
      const sign = this.#order?.column === column ? this.#order.sign : 0;
      this.#order = sign < 0 ? undefined : { column, sign: sign === 0 ? 1 : -1 };
      return this.#sort();
    }
    const name = this.#result.columns[column]?.name ?? "";
    const dialog = openDialog(
      name,
      html("h2", "", named(name)),
      html("pre", { class: "value", tabindex: 0 }, valueText(this.#rows[row]?.[column])),
      button("Close", () => dialog.close()),
    );
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean}
   */
  #takes({ key, ctrlKey, metaKey }) {
    if (key === "Enter" && !ctrlKey && !metaKey) {
      this.#open();
      return true;
    }
    const page = Math.floor(this.element.clientHeight / ROW_PIXELS) - 2;
    const all = this.#rows.length;
    const down = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -this.#cursor.row, End: all }[key];
    const right = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (down === undefined && right === undefined) return false;
    const row = Math.max(-1, Math.min(all - 1, this.#cursor.row + (down ?? 0)));
    this.#cursor = {
      row,
      column: Math.max(0, Math.min(this.#result.columns.length - 1, this.#cursor.column + (right ?? 0))),
    };
    this.element.scrollTop = Math.max(
      (row - page + 1) * ROW_PIXELS,
      Math.min(this.element.scrollTop, row * ROW_PIXELS),
    );
    this.#draw();
    this.element.querySelector("[data-cursor]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    return true;
  }
}
