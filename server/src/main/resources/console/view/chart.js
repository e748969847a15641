import { html, svg, update } from "./dom.js";
import { named } from "./parts.js";
import { paths, place, SIDE, ticks } from "./plot.js";

/**
 * @typedef {object} Line
 * @property {string} name
 * @property {string} colour a class
 * @property {(number | null)[]} values one for each x
 */

/**
 * @typedef {object} Chart
 * @property {string} label
 * @property {number[]} xs ascending
 * @property {[number, number]} span of the x axis
 * @property {Line[]} lines
 * @property {(x: number) => string} xText
 * @property {(y: number) => string} yText
 * @property {(x: number) => string} [exactX]
 * @property {(y: number) => string} [exactY]
 * @property {number} [limit] is always in view, and marked as the SLA
 */

const STRETCHED = { viewBox: `0 0 ${SIDE} ${SIDE}`, preserveAspectRatio: "none", "aria-hidden": "true" };

/**
 * Lines whose points are read with the pointer or the arrow keys.
 * @param {Chart} chart
 * @returns {HTMLElement}
 */
export function lineChart(chart) {
  const { xs, span, lines, limit } = chart;
  const values = lines.flatMap((line) => line.values).filter((value) => value !== null);
  const low = values.reduce((least, value) => Math.min(least, value), 0);
  const high = values.reduce((most, value) => Math.max(most, value), limit ?? 0);
  const marks = ticks(low, high, limit === undefined ? 5 : 3).reverse();
  const height = (/** @type {number} */ value) => place(value, marks[0] ?? 1, marks.at(-1) ?? 0);
  const places = xs.map((x) => place(x, ...span));
  const drawing = svg(
    "svg",
    STRETCHED,
    svg("path", { class: "rules", d: marks.map((mark) => `M0 ${height(mark)}H${SIDE}`).join("") }),
    limit !== undefined && limitMark(height(limit), high > limit),
    lines.map((line) =>
      lineMark(
        line.colour,
        places,
        line.values.map((value) => (value === null ? null : height(value))),
        lines.length === 1 && low === 0,
      ),
    ),
  );
  /** @type {import("./dom.js").Attributes["on"]} */
  const on = {
    pointermove: ({ currentTarget, clientX }) => {
      if (!(currentTarget instanceof HTMLElement)) return;
      const box = currentTarget.getBoundingClientRect();
      const distances = places.map((each) => Math.abs(each - place(clientX, box.left, box.right)));
      point(
        currentTarget,
        chart,
        distances.indexOf(distances.reduce((least, each) => Math.min(least, each), Number.POSITIVE_INFINITY)),
      );
    },
    pointerleave: (event) => point(event.currentTarget, chart, -1),
    blur: (event) => point(event.currentTarget, chart, -1),
    keydown: (event) => {
      const at = (event.currentTarget && pointed.get(event.currentTarget)) ?? xs.length;
      const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: xs.length }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      point(event.currentTarget, chart, Math.max(0, Math.min(xs.length - 1, next)));
    },
  };
  return html(
    "div",
    "chart",
    html(
      "div",
      "y-axis",
      marks.map((mark) => html("span", "", chart.yText(mark))),
    ),
    html(
      "div",
      {
        class: "plot",
        tabindex: 0,
        role: "group",
        "aria-label": `${chart.label}. The arrow keys read its points.`,
        on,
      },
      drawing,
      limit !== undefined &&
        html("span", { class: "limit-label", css: { top: `${(100 * height(limit)) / SIDE}%` } }, "SLA"),
      html("div", { class: "pointer", "data-kept": true, "aria-live": "polite" }),
    ),
    html(
      "div",
      "x-axis",
      [span[0], (span[0] + span[1]) / 2, span[1]].map((x) => html("span", "", chart.xText(x))),
    ),
  );
}

/**
 * @param {string} colour
 * @param {(number | null)[]} shares of the SLA, evenly spaced
 * @returns {SVGElement}
 */
export function sparkline(colour, shares) {
  const top = Math.max(1, ...shares.map((share) => share ?? 0));
  const xs = shares.map((_, index) => place(index, 0, shares.length - 1));
  const ys = shares.map((share) => (share === null ? null : place(share, top, 0)));
  return svg(
    "svg",
    { ...STRETCHED, class: "sparkline" },
    limitMark(place(1, top, 0), top > 1),
    lineMark(colour, xs, ys, true),
  );
}

/**
 * @param {number} y
 * @param {boolean} passed
 * @returns {SVGElement}
 */
function limitMark(y, passed) {
  return svg(
    "g",
    "",
    passed && svg("rect", { class: "beyond", width: SIDE, height: y }),
    svg("path", { class: "limit", d: `M0 ${y}H${SIDE}` }),
  );
}

/**
 * @param {string} colour
 * @param {number[]} xs
 * @param {(number | null)[]} ys
 * @param {boolean} filled
 * @returns {SVGElement}
 */
function lineMark(colour, xs, ys, filled) {
  const { line, area } = paths(xs, ys);
  return svg(
    "g",
    colour,
    filled && svg("path", { class: "area", d: area }),
    svg("path", { class: line.includes("L") ? "line" : "line dots", d: line }),
  );
}

/** @type {WeakMap<EventTarget, number | undefined>} */
const pointed = new WeakMap();

/**
 * @param {EventTarget | null} plot
 * @param {Chart} chart
 * @param {number} index of the point to show, or -1
 */
function point(plot, chart, index) {
  const pointer = plot instanceof Element && plot.querySelector(".pointer");
  if (!plot || !pointer) return;
  const x = chart.xs[index];
  pointed.set(plot, x === undefined ? undefined : index);
  if (x === undefined) return update(pointer);
  const percent = (100 * place(x, ...chart.span)) / SIDE;
  const readings = chart.lines.map(({ name, colour, values }) => {
    const value = values[index] ?? null;
    return (
      value !== null && html("div", `key ${colour}`, named(name), html("b", "", (chart.exactY ?? chart.yText)(value)))
    );
  });
  const readout = html(
    "div",
    percent > 50 ? "readout before" : "readout",
    html("div", "muted", (chart.exactX ?? chart.xText)(x)),
    readings,
  );
  update(pointer, html("div", { class: "needle", css: { left: `${percent}%` } }, readout));
}
