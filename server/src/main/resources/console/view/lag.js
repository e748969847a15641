// Lag against its SLA, drawn in the same way on every page.

import { duration } from "../text/figures.js";
import { lineChart, sparkline } from "./chart.js";
import { html } from "./dom.js";
import { tierLabel } from "./parts.js";

/** @typedef {"hot" | "warm" | "cold"} Tier */

/** @type {Tier[]} */
export const TIERS = ["hot", "warm", "cold"];

/**
 * @typedef {object} Lag a row of sys.freshness
 * @property {Tier} tier
 * @property {number | null} lag_ms
 * @property {number} sla_ms
 */

/**
 * @typedef {object} Trend
 * @property {Tier} tier
 * @property {number} span_ms what one share covers
 * @property {(number | null)[]} shares of the SLA: the greatest lag of each span, oldest first
 */

/** A young table's trend is drawn over this many spans, so that its first points do not fill the chart. */
const LEAST_SPANS = 14;

/**
 * @param {Lag | undefined} lag
 * @returns {boolean}
 */
export function isLate(lag) {
  return lag !== undefined && lag.lag_ms !== null && lag.lag_ms > lag.sla_ms;
}

/**
 * @param {Trend | undefined} trend
 * @returns {(number | null)[]}
 */
function padded(trend) {
  const shares = trend?.shares ?? [];
  return [...Array.from({ length: LEAST_SPANS - shares.length }, () => null), ...shares];
}

/**
 * @param {Lag | undefined} lag
 * @param {Trend | undefined} trend
 * @returns {HTMLElement}
 */
export function lagCell(lag, trend) {
  if (!lag || lag.lag_ms === null) return html("span", "muted", "–");
  const figure = html("span", isLate(lag) ? "figure late" : "figure", duration(lag.lag_ms));
  return html(
    "span",
    "lag",
    sparkline(lag.tier, padded(trend)),
    figure,
    html("span", "muted sla", `of ${duration(lag.sla_ms)}`),
  );
}

/**
 * @param {Tier} tier
 * @param {Lag | undefined} lag
 * @param {Trend | undefined} trend
 * @param {import("./dom.js").Content} note
 * @param {boolean} [mixed] whether the trend is of tables with several SLAs, and so can only be told in percent
 * @returns {HTMLElement}
 */
export function lagCard(tier, lag, trend, note, mixed = false) {
  const values = padded(trend);
  const xs = values.map((_, index) => (index + 1 - values.length) * (trend?.span_ms ?? 0));
  const chart = lineChart({
    label: `Lag of the ${tier} tier`,
    xs,
    span: [xs[0] ?? 0, 0],
    lines: [{ name: "Peak lag", colour: tier, values }],
    xText: (x) => (x === 0 ? "now" : `${duration(Math.round(-x / 6000) * 6000)} ago`),
    exactX: (x) => (x === 0 ? "now" : `${duration(Math.round(-x / 1000) * 1000)} ago`),
    yText: (share) =>
      share === 0 ? "0" : mixed || !lag ? `${Math.round(100 * share)}%` : duration(share * lag.sla_ms),
    limit: 1,
  });
  const figure = html("strong", isLate(lag) ? "figure late" : "figure", duration(lag?.lag_ms));
  const headline = html("p", "", figure, lag && html("span", "muted", ` of ${duration(lag.sla_ms)}`));
  const header = html(
    "header",
    "",
    html("div", "", html("h2", "", tierLabel(tier)), headline),
    html("div", "aside", note),
  );
  return html("section", { class: "card lag-card", "aria-label": `${tier} tier` }, header, chart);
}
