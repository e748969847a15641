import { compact, instant } from "../../text/figures.js";
import { lineChart } from "../../view/chart.js";
import { html } from "../../view/dom.js";
import { empty, named } from "../../view/parts.js";
import { place, SIDE } from "../../view/plot.js";
import { seriesOf } from "./series.js";

/** @import {Bars, Lines} from "./series.js" */

const DAY_MILLIS = 86_400_000;

/**
 * @param {import("../../server/results.js").Result} result
 * @returns {HTMLElement} the result as a chart
 */
export function picture(result) {
  const found = seriesOf(result);
  if (!found) return empty("A chart needs rows with a numeric column, and best a time or a label beside it.");
  const legend = found.series.map(({ name }, index) => html("span", `key series-${index}`, named(name)));
  return html(
    "div",
    "picture",
    html("div", "legend", legend),
    found.kind === "bars" ? bars(found) : lines(found),
    found.left && html("p", "muted", found.left),
  );
}

/**
 * @param {Lines} found
 * @returns {HTMLElement}
 */
function lines({ kind, xs, series }) {
  const [from, to] = [xs[0] ?? 0, xs.at(-1) ?? 0];
  /** @param {number} x */
  const time = (x) => instant(new Date(x).toISOString());
  return lineChart({
    label: "The result",
    xs,
    span: [from, to],
    lines: series.map((line, index) => ({ ...line, colour: `series-${index}` })),
    xText:
      kind === "numbers"
        ? compact
        : (x) =>
            to - from > 3 * DAY_MILLIS
              ? time(x).slice(0, 10)
              : to - from > DAY_MILLIS / 2
                ? time(x).slice(5, 16)
                : time(x).slice(11),
    exactX: kind === "numbers" ? String : time,
    yText: compact,
    exactY: (y) => y.toLocaleString("en-US", { maximumSignificantDigits: 10 }),
  });
}

/**
 * @param {Bars} found
 * @returns {HTMLElement} with each series to a scale of its own, since a count and a sum have none in common
 */
function bars({ labels, series }) {
  const columns = series.map(({ values }, index) => {
    const known = [0, ...values.filter((value) => value !== null)];
    const [low, high] = [Math.min(...known), Math.max(...known)];
    /** @param {number} value */
    const percent = (value) => (low === high ? 0 : (100 * place(value, low, high)) / SIDE);
    return values.map((value) => {
      const [start, end] = [percent(Math.min(0, value ?? 0)), percent(Math.max(0, value ?? 0))];
      const bar = html("span", { css: { "margin-left": `${start}%`, width: `${end - start}%` } });
      return html(
        "div",
        { class: `bar-cell series-${index}`, title: String(value) },
        html("div", "", bar),
        value === null ? "–" : compact(value),
      );
    });
  });
  return html(
    "div",
    { class: "bars", css: { "--series": series.length } },
    labels.map((label, row) => [named(label), ...columns.map((cells) => cells[row])]),
  );
}
