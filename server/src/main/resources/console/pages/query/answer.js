import { csv } from "../../text/csv.js";
import { counted, duration, instant } from "../../text/figures.js";
import { html, update } from "../../view/dom.js";
import { badge, button, empty, failureNote, switcher, tierLabel } from "../../view/parts.js";
import { Grid } from "./grid.js";
import { picture } from "./picture.js";

/** @import {Result} from "../../server/results.js" */
/** @import {Content} from "../../view/dom.js" */

/** The last answer as a grid or a chart, with its tier and its time. */
export class Answer {
  /** @type {"grid" | "chart"} */
  form = "grid";
  #status = html("div", { class: "line status", role: "status" });
  #tools = html("div", "aside");
  #notes = html("div");
  #grid = new Grid();
  #picture = html("div");
  element = html(
    "section",
    { class: "card answer", "aria-label": "Answer" },
    html("header", "", this.#status, this.#tools),
    this.#notes,
    this.#grid.element,
    this.#picture,
  );
  /** @type {Result | undefined} */
  #result;
  #live = false;

  constructor() {
    this.#clear("Ctrl Enter runs the query, and Ctrl Space completes a name.");
  }

  /** @param {boolean} live */
  begin(live) {
    this.#live = live;
    // A live answer would be read aloud every second.
    this.#status.setAttribute("aria-live", live ? "off" : "polite");
    this.#clear(badge("running", "busy"));
  }

  stop() {
    if (this.#result) this.#status.querySelector(".badge")?.replaceWith(badge("stopped"));
    else this.#clear(badge("stopped"));
  }

  /**
   * @param {Result} result
   * @param {number} millis since the beginning
   */
  show(result, millis) {
    const continued = this.#result !== undefined;
    this.#result = result;
    const { columns, rows, partial, tier, as_of } = result;
    update(
      this.#status,
      this.#live && badge("live"),
      html(
        "strong",
        "",
        columns.length === 0 ? "Done" : `${partial ? "The first " : ""}${counted(rows.length, "row")}`,
      ),
      !this.#live && html("span", "muted", `in ${duration(Math.round(millis))}`),
      tier && tierLabel(tier),
      as_of
        ? html("time", { class: "muted", title: as_of }, `as of ${instant(as_of, 3)} UTC`)
        : columns.length > 0 && !partial && html("span", "muted", "from no tier"),
    );
    update(
      this.#notes,
      partial &&
        empty(
          "The answer has more rows than the console takes. Add a LIMIT, or use streamhouse export for all of them.",
        ),
    );
    this.#draw();
    this.#grid.show(result, continued);
  }

  /**
   * @param {unknown} failure
   * @param {boolean} last whether no further answer will come
   */
  fail(failure, last) {
    if (!this.#result) this.#clear(last ? badge("failed") : badge("waiting", "warn"));
    else this.#status.querySelector(".badge")?.replaceWith(last ? badge("failed") : badge("stalled", "warn"));
    update(this.#notes, failureNote(failure));
  }

  /** @param {Content} status */
  #clear(status) {
    this.#result = undefined;
    update(this.#status, html("span", "muted", status));
    update(this.#notes);
    this.#draw();
  }

  #draw() {
    const result = this.#result?.columns.length ? this.#result : undefined;
    this.#grid.element.hidden = !result || this.form !== "grid";
    update(this.#picture, result && this.form === "chart" && picture(result));
    const forms = switcher(
      "Show as",
      [
        ["grid", "Grid"],
        ["chart", "Chart"],
      ],
      this.form,
      (form) => {
        this.form = form;
        this.#draw();
      },
    );
    update(
      this.#tools,
      result && [forms, button("CSV", () => download(result), { class: "small", "aria-label": "Download as CSV" })],
    );
  }
}

/** @param {Result} result */
function download(result) {
  const href = URL.createObjectURL(new Blob([csv(result)], { type: "text/csv" }));
  html("a", { href, download: result.partial ? "first-rows.csv" : "result.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
